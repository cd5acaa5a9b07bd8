"""Hints that something was written. A hint carries no data: whoever wakes reads the database."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from inbox.lib import threads

T = TypeVar("T")

TOPICS = frozenset({"site", "sessions", "items", "outbox", "history", "tokens"})

_watches: set["Watch"] = set()
latest = 0
# Passes our own hints on to other workers.
relay: Callable[[frozenset[str]], object] | None = None


class Watch:
    """While entered, `wait` returns as soon as one of the topics has changed since it last returned."""

    def __init__(self, *topics: str) -> None:
        self.topics = frozenset(topics)
        self.changed = asyncio.Event()
        self.loop = asyncio.get_running_loop()

    def __enter__(self) -> "Watch":
        _watches.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        _watches.discard(self)

    async def wait(self, seconds: float | None = None) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.changed.wait()
        self.changed.clear()


def announce(revision: int, topics: Iterable[str]) -> None:
    """Says that the database has reached this revision. Safe from any thread."""
    global latest
    # A gap means that another process wrote, and we cannot know what.
    skipped, latest = revision > latest + 1, max(latest, revision)
    wake(TOPICS if skipped else topics)


def wake(topics: Iterable[str]) -> None:
    for watch in list(_watches):
        if not watch.topics.isdisjoint(topics):
            watch.loop.call_soon_threadsafe(watch.changed.set)


def wrote(revision: int, topics: Iterable[str]) -> None:
    announce(revision, topics)
    if relay:
        relay(frozenset(topics))


async def until(find: Callable[[], T], seconds: float, *topics: str) -> T:
    """What `find` reads from the database, as soon as that is something, or once the time is up."""
    deadline = time.monotonic() + seconds
    with Watch(*topics) as watch:
        while not (found := await threads.run(threads.readers, find)) and time.monotonic() < deadline:
            await watch.wait(deadline - time.monotonic())
        return found
