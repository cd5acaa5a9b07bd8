"""The Django settings that this app needs wherever it runs. The project's settings and the test kit both use them."""

from pathlib import Path
from typing import Any

from inbox import limits

STALL_SECONDS = 600
NOTIFY_SECONDS = 30

# The folder that holds templates/ and static/. A wheel has it inside this package, and a checkout at its root.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent

ROOT_URLCONF = "inbox.urls"
MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "inbox.web.guard.Guard",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {"environment": "inbox.web.templating.environment"},
    }
]
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES
# With several workers, the project's settings move "shared" to Redis.
CACHES: dict[str, Any] = {
    name: {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": name,
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
    for name in ("default", "shared")
}
