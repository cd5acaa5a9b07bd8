"""Settings for tests and the demo: the usual ones, on a temporary folder, ignoring the user's own variables."""

import atexit
import os
import runpy
import tempfile
from pathlib import Path
from unittest.mock import patch

folder = tempfile.TemporaryDirectory(prefix="sessionsite-")
atexit.register(folder.cleanup)
other_variables = {name: value for name, value in os.environ.items() if not name.startswith("SESSIONSITE_")}
own_variables = {
    "SESSIONSITE_DATA": folder.name,
    "SESSIONSITE_OPENCODE_FOLDER": f"{folder.name}/opencode",
    "SESSIONSITE_CLAUDE_FOLDER": f"{folder.name}/claude",
}

with patch.dict(os.environ, other_variables | own_variables, clear=True):
    usual = runpy.run_path(str(Path(__file__).with_name("settings.py")))
globals().update({name: value for name, value in usual.items() if name.isupper()})
THROW_AWAY = True
