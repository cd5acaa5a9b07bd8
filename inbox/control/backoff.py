"""Work that keeps failing is tried less and less often, and holds up no other work meanwhile."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from inbox import sources

log = logging.getLogger(__name__)

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 30


class Pause(NamedTuple):
    seconds: float
    until: float


class Backoff:
    """Each piece of work has a key. This lasts for one connection, so a reconnect tries everything at once."""

    def __init__(self) -> None:
        self.pauses: dict[str, Pause] = {}

    def paused(self) -> set[str]:
        now = monotonic()
        return {key for key, pause in self.pauses.items() if pause.until > now}

    def is_paused(self, key: str) -> bool:
        return key in self.pauses and self.pauses[key].until > monotonic()

    def seconds_to_next(self, since: float) -> float | None:
        """Seconds until the next pause ends. Pauses that had ended by `since`, the start of the pass, are ignored."""
        ends = [pause.until for pause in self.pauses.values() if pause.until > since]
        return max(min(ends) - monotonic(), 0) if ends else None

    @contextmanager
    def attempt(self, key: str) -> Iterator[None]:
        """A SourceError ends the block and pauses the key. Only Unreachable propagates, since it affects every call."""
        try:
            yield
        except sources.Unreachable:
            raise
        except sources.SourceError as error:
            if key in self.pauses:
                seconds = min(self.pauses[key].seconds * 2, LONGEST_PAUSE)
            else:
                seconds = FIRST_PAUSE
                log.warning("A call for %s failed, and will be tried again. %s", key, error)
            self.pauses[key] = Pause(seconds, monotonic() + seconds)
        else:
            self.pauses.pop(key, None)
