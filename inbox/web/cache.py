"""HTML that is costly to draw is drawn once. The cache is bounded in bytes, since agents choose how long texts are."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from hashlib import blake2b

from cachetools import LRUCache
from markupsafe import Markup

from inbox import limits

# What a key and its place in the cache take.
ENTRY_BYTES = 300


def new_cache(size: int) -> LRUCache[bytes, Markup]:
    return LRUCache(size, getsizeof=lambda html: sys.getsizeof(html) + ENTRY_BYTES)


drawn = new_cache(limits.DRAWN_CACHE_BYTES)
_lock = threading.Lock()


def drawn_once(draw: Callable[..., Markup]) -> Callable[..., Markup]:
    """For a function whose result depends only on its arguments, which are all strings."""

    @wraps(draw)
    def cached(*texts: str) -> Markup:
        # A digest, so that the cache does not hold the texts as well.
        key = blake2b(repr((draw.__module__, draw.__name__, texts)).encode()).digest()
        with _lock:
            html = drawn.get(key)
        if html is None:
            html = draw(*texts)
            # The cache refuses a value that is larger than all of it.
            with _lock, suppress(ValueError):
                drawn[key] = html
        return html

    return cached
