"""Sends each page what changed. All the tabs on one page share one feed, and so one rendering."""

import asyncio
import logging
import time
import zlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from inbox.lib.threads import readers, run
from inbox.store import changes, health
from inbox.web.live import status
from inbox.web.live.frames import Frame
from inbox.web.live.page import LANES, Page

log = logging.getLogger(__name__)

# Daphne buffers without bound, so a tab that stops acknowledging gets no more until it wakes.
UNACKNOWLEDGED = 4
# Rows may come in a burst at once. A steady flood is merged into fewer frames.
PARTS_A_SECOND, BURST_SECONDS, LONGEST_PAUSE = 120, 0.5, 1.0
COMPRESS_OVER = 32_000


@dataclass(eq=False)
class Reader:
    send: Callable[[str | bytes], Awaitable[None]]
    revision: int
    unacknowledged: int = 0
    missed: bool = False

    async def deliver(self, data: str | bytes) -> None:
        # Counted first, since the tab may acknowledge it before the send returns.
        self.unacknowledged += 1
        try:
            await self.send(data)
        except Exception:
            self.unacknowledged -= 1
            raise


class Feed:
    def __init__(self, page: Page, lane: str) -> None:
        self.page, self.lane = page, lane
        self.readers: set[Reader] = set()
        self.watch = changes.Watch(*LANES[lane])
        self.task = asyncio.create_task(self.run())

    async def run(self) -> None:
        paid_until = 0.0
        with self.watch:
            while True:
                await self.watch.wait()
                try:
                    parts = await self.send()
                except Exception as error:
                    if isinstance(error, health.OUTAGES):
                        health.outage(error)
                        await self.send_trouble()
                    else:
                        log.exception("Could not update a page; trying again.")
                    await asyncio.sleep(1)
                    self.watch.changed.set()
                    continue
                if self.lane == "trees":
                    now = time.monotonic()
                    paid_until = min(max(paid_until, now - BURST_SECONDS) + parts / PARTS_A_SECOND, now + LONGEST_PAUSE)
                    await asyncio.sleep(paid_until - now)

    async def send(self) -> int:
        for reader in self.readers:
            reader.missed = reader.unacknowledged >= UNACKNOWLEDGED
        ready = [reader for reader in self.readers if not reader.missed]
        if not ready:
            return 0
        data, revision, parts = await run(readers, self.render, min(reader.revision for reader in ready))
        failure = None
        for reader in ready:
            try:
                if data:
                    await reader.deliver(data)
                # Only once it is sent, or the next frame would leave out what this one held.
                reader.revision = revision
            except Exception as error:
                failure = error  # the other tabs still get theirs
        if failure:
            raise failure
        return parts

    async def send_trouble(self) -> None:
        for reader in [reader for reader in self.readers if reader.unacknowledged < UNACKNOWLEDGED]:
            status.trouble(frame := Frame(reader.revision))
            await reader.deliver(frame.json(lane=self.lane))

    def render(self, since: int) -> tuple[str | bytes, int, int]:
        frame = self.page.since(since, self.lane)
        text = frame.json(lane=self.lane) if frame else ""
        # Once for all the tabs, which the websocket's own compression would do for each.
        data = zlib.compress(text.encode(), 1) if len(text) > COMPRESS_OVER else text
        return data, frame.revision, len(frame.parts)

    def acknowledge(self, reader: Reader) -> None:
        reader.unacknowledged = max(reader.unacknowledged - 1, 0)
        if reader.missed:
            self.watch.changed.set()


_feeds: dict[tuple[Page, str], Feed] = {}


def join(page: Page, lane: str, reader: Reader) -> Feed:
    feed = _feeds.get((page, lane)) or _feeds.setdefault((page, lane), Feed(page, lane))
    feed.readers.add(reader)
    feed.watch.changed.set()
    return feed


def leave(feed: Feed, reader: Reader) -> None:
    feed.readers.discard(reader)
    if not feed.readers:
        _feeds.pop((feed.page, feed.lane)).task.cancel()
