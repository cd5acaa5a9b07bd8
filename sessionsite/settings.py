"""Everything a user can set comes from a SESSIONSITE_* variable; docs/commands.md lists them."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from inbox import defaults
from inbox.lib import addresses


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def address(name: str, default: str = "") -> str:
    try:
        return addresses.clean(setting(name)) if setting(name) else default
    except ValueError as error:
        raise ImproperlyConfigured(f"{name}: {error}") from None


def seconds(name: str, default: int) -> int:
    if setting(name) and not setting(name).isdecimal():
        raise ImproperlyConfigured(f"{name} is a whole number of seconds, such as {default}.")
    return int(setting(name) or default)


DATA = Path(setting("SESSIONSITE_DATA") or platformdirs.user_data_dir("sessionsite")).expanduser().absolute()
PUBLIC_URL = address("SESSIONSITE_URL")
DISCOVER_URL = address("SESSIONSITE_DISCOVER_URL", "http://127.0.0.1:4096")
OPENCODE_USERNAME = setting("SESSIONSITE_OPENCODE_USERNAME")
OPENCODE_PASSWORD = setting("SESSIONSITE_OPENCODE_PASSWORD")
# OpenCode uses the XDG folders on every platform.
XDG_CONFIG = Path(setting("XDG_CONFIG_HOME") or "~/.config")
OPENCODE_FOLDER = Path(setting("SESSIONSITE_OPENCODE_FOLDER") or XDG_CONFIG / "opencode").expanduser()
CLAUDE_FOLDER = Path(setting("SESSIONSITE_CLAUDE_FOLDER") or setting("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
STALL_SECONDS = seconds("SESSIONSITE_STALL_SECONDS", defaults.STALL_SECONDS)
NOTIFY_SECONDS = seconds("SESSIONSITE_NOTIFY_SECONDS", defaults.NOTIFY_SECONDS)
DATABASE_URL = setting("SESSIONSITE_DATABASE_URL")
REDIS_URL = setting("SESSIONSITE_REDIS_URL")
TEAM = bool(DATABASE_URL)
THROW_AWAY = False
SUB_PATH = urlsplit(PUBLIC_URL).path

ASSETS = defaults.ASSETS

# Nothing is signed: credentials are random and stored hashed, so no key has to outlive the process.
SECRET_KEY = secrets.token_urlsafe()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *([addresses.host(PUBLIC_URL)] if PUBLIC_URL else [])]
ROOT_URLCONF = defaults.ROOT_URLCONF
ASGI_APPLICATION = "sessionsite.asgi.application"
INSTALLED_APPS = ["inbox", "django.contrib.auth", "django.contrib.contenttypes", "django.contrib.staticfiles"]
MIDDLEWARE = defaults.MIDDLEWARE
TEMPLATES = defaults.TEMPLATES
STATIC_URL = f"{SUB_PATH}/static/"
STATIC_ROOT = DATA / "static"
STATICFILES_DIRS = [ASSETS / "static"]
STORAGES = {"staticfiles": {"BACKEND": "servestatic.storage.CompressedStaticFilesStorage"}}
DATA_UPLOAD_MAX_MEMORY_SIZE = defaults.DATA_UPLOAD_MAX_MEMORY_SIZE
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
USE_I18N = False
TIME_ZONE = "UTC"

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "sessionsite.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
}
CACHES = dict(defaults.CACHES)

if REDIS_URL and not TEAM:
    raise ImproperlyConfigured("SESSIONSITE_REDIS_URL is for several workers, which need SESSIONSITE_DATABASE_URL too.")
if TEAM and not all(map(find_spec, ("psycopg", "psycopg_pool", "channels_redis"))):
    raise ImproperlyConfigured("PostgreSQL needs the extra `team`; install it, as in `pip install '.[team]'`.")
if TEAM:
    try:
        postgres = dj_database_url.parse(DATABASE_URL, conn_health_checks=True)
    except ValueError:
        postgres = {}
    if postgres.get("ENGINE") != "django.db.backends.postgresql" or not postgres["NAME"]:
        raise ImproperlyConfigured("Write SESSIONSITE_DATABASE_URL like postgres://user:password@host/database.")
    # A worker that froze in the middle of a write would otherwise hold every other one up for good.
    timeouts = "-c lock_timeout=5s -c idle_in_transaction_session_timeout=20s"
    pool = {"min_size": 2, "max_size": 24, "timeout": 5}
    DATABASES["default"] = {**postgres, "OPTIONS": {"options": timeouts, "pool": pool, **postgres.get("OPTIONS", {})}}
if REDIS_URL:
    if not REDIS_URL.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("Write SESSIONSITE_REDIS_URL like redis://host:6379/0.")
    # The pub/sub layer, since channels_redis's default (core) layer does not work with redis-py 8.
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL], "prefix": f"sessionsite-{DATABASES['default']['NAME']}"},
        }
    }
    CACHES["shared"] = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "inbox": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        # Apprise would log notification URLs, which are credentials.
        "apprise": {"level": "CRITICAL"},
        # These would repeat, with tracebacks, what /healthz says in a sentence.
        "channels_redis": {"level": "CRITICAL"},
        "psycopg": {"level": "CRITICAL"},
        "daphne.server": {"level": "ERROR"},
    },
}
