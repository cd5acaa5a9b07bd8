"""Tokens and context limits, which both versions of OpenCode give in the same form."""

from collections.abc import Iterable

from inbox.events import Tokens
from inbox.sources.opencode.base import Json, mapping


def tokens(holder: Json) -> Tokens | None:
    """Of a session or a step. OpenCode's `input` leaves out what was cached, and its `output` the reasoning."""
    given = mapping(holder.get("tokens"))
    cache = mapping(given.get("cache"))
    counts = {
        "input": count(given.get("input")),
        "output": count(given.get("output")) + count(given.get("reasoning")),
        "cache_read": count(cache.get("read")),
        "cache_write": count(cache.get("write")),
    }
    return Tokens(**counts) if any(counts.values()) else None


def context_limits(models: Iterable[object]) -> dict[str, int]:
    """OpenCode gives a limit of 0 where it knows none."""
    return {
        f"{model.get('providerID')}/{model.get('id')}": limit
        for model in map(mapping, models)
        if (limit := count(mapping(model.get("limit")).get("context")))
    }


def count(value: object) -> int:
    """A malformed count must not cost the event that it came in."""
    return int(value) if isinstance(value, int | float) and 0 < value < 10**11 else 0
