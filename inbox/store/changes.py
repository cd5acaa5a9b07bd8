"""Hints that something was written. A hint carries no data: the task that it wakes reads the database.

So a write reaches pages and workers in milliseconds without polling, and a hint that is lost, repeated or late can
never show wrong data. A channel layer would need a message for each write and reader, and drops them when it is full.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from inbox.lib import threads

T = TypeVar("T")

TOPICS = frozenset({"site", "sessions", "items", "outbox", "history", "overwrites", "tokens"})

_watches: set["Watch"] = set()
# The highest revision that this process knows of.
latest = 0
# If set, passes this process's hints on to the other workers.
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
    # A skipped revision means that another process wrote, and we cannot know what.
    skipped = revision > latest + 1
    latest = max(latest, revision)
    wake(TOPICS if skipped else topics)


def wake(topics: Iterable[str]) -> None:
    """Sets all of a loop's watches in one step, so that a task which wakes can see who else is due."""
    by_loop = defaultdict(list)
    for watch in list(_watches):
        if not watch.topics.isdisjoint(topics):
            by_loop[watch.loop].append(watch)
    for loop, watches in by_loop.items():
        loop.call_soon_threadsafe(_set_changed, watches)


def _set_changed(watches: list[Watch]) -> None:
    for watch in watches:
        watch.changed.set()


def wrote(revision: int, topics: Iterable[str]) -> None:
    """Announces a write of this process, both here and to the other workers."""
    announce(revision, topics)
    if relay:
        relay(frozenset(topics))


async def until(find: Callable[[], T], seconds: float, *topics: str) -> T:
    """Calls `find` after each change to the topics. Returns its first true result, or its last when the time is up."""
    deadline = time.monotonic() + seconds
    with Watch(*topics) as watch:
        while not (found := await threads.run(threads.readers, find)) and time.monotonic() < deadline:
            await watch.wait(deadline - time.monotonic())
        return found
