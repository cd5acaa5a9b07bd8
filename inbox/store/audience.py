"""Whether anyone who may decide is looking at the inbox, on any worker. While Redis is down, nobody is."""

from contextlib import suppress

from django.conf import settings
from django.core.cache import caches

KEY = "audience"
# A page in view says so every two seconds.
LASTS_SECONDS = 5


def cache_errors() -> tuple[type[Exception], ...]:
    if not settings.TEAM:
        return ()
    from redis import RedisError  # only the extra `team` installs it

    return (RedisError,)


def note_present() -> None:
    with suppress(*cache_errors()):
        caches["shared"].set(KEY, True, LASTS_SECONDS)


def is_present() -> bool:
    with suppress(*cache_errors()):
        return caches["shared"].get(KEY, False)
    return False
