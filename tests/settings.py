"""The product's settings, on a throw-away data folder and blind to the developer's own variables."""

import atexit
import os
import tempfile

folder = tempfile.TemporaryDirectory(prefix="sessionsite-tests-")
atexit.register(folder.cleanup)
for name in [name for name in os.environ if name.startswith("SESSIONSITE_")]:
    del os.environ[name]
os.environ["SESSIONSITE_DATA"] = folder.name

from sessionsite.settings import *  # noqa: E402, F403

DATABASES["default"]["TEST"] = {"NAME": DATA / "test.sqlite3"}  # noqa: F405
