"""Whether anyone who may decide is looking at the inbox, on any worker."""

from django.core.cache import caches

KEY = "audience"
# A page in view says so every two seconds.
LASTS_SECONDS = 5


def note_present() -> None:
    caches["shared"].set(KEY, True, LASTS_SECONDS)


def is_present() -> bool:
    return caches["shared"].get(KEY, False)
