"""Rate limits, counted in a cache. The cache `shared` is common to all workers, and `default` is each one's own."""

from hashlib import sha256

from django.core.cache import caches

from inbox import limits
from inbox.refusals import TooOften


def key(what: str) -> str:
    return sha256(what.encode()).hexdigest()


def count(what: str, limit: int, seconds: int, refusal: str, cache: str = "default") -> None:
    """Counts one use of `what`, and refuses it beyond the limit. The window of `seconds` opens with the first use."""
    caches[cache].add(key(what), 0, seconds)
    try:
        used = caches[cache].incr(key(what))
    except ValueError:  # the window closed just now
        return
    if used > limit:
        raise TooOften(refusal)


def reset(what: str, cache: str = "default") -> None:
    caches[cache].delete(key(what))


def count_call(token_id: int) -> None:
    limit = limits.AGENT_CALLS_A_MINUTE
    count(
        f"calls {token_id}", limit, 60, f"An agent's token may make {limit:,} calls a minute; send events in batches."
    )
