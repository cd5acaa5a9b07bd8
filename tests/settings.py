"""As a user's tests have them, but on a real database file, so that threads and locks behave as they do in use."""

from sessionsite.throw_away import *  # noqa: F403

DATABASES["default"]["TEST"] = {"NAME": DATA / "test.sqlite3"}  # noqa: F405
