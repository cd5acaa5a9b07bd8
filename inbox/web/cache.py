"""HTML that is costly to draw is drawn once. The cache is bounded in bytes, since agents choose how long texts are."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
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


def drawn_once(*inputs: object, caller: Callable[[], Markup]) -> Markup:
    """What `caller` draws, which must depend on nothing but the inputs, as their `repr` shows them.

    In a template: `{% call drawn_once("name", input) %}…{% endcall %}`.
    """
    # A digest, so that the cache does not hold the inputs as well.
    key = blake2b(repr(inputs).encode()).digest()
    with _lock:
        html = drawn.get(key)
    if html is None:
        html = caller()
        # The cache refuses a value that is larger than all of it.
        with _lock, suppress(ValueError):
            drawn[key] = html
    return html
