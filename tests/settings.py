"""As a user's tests have them, but on a real database file, so that threads and locks behave as they do in use."""

from sessionsite.throw_away import *  # noqa: F403

DATABASES["default"]["TEST"] = {"NAME": DATA / "test.sqlite3"}  # noqa: F405
# The real one is slow on purpose. The tests that serve a site use it.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
