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

# Daphne buffers without bound, so a tab gets no more frames while this many are unacknowledged.
UNACKNOWLEDGED = 4
# A rate limit: a short burst of rows goes out at once, and a steady flood is merged into fewer frames.
PARTS_PER_SECOND = 120
BURST_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 1.0
COMPRESS_OVER_CHARACTERS = 32_000


@dataclass(eq=False)
class Reader:
    """One tab, and the revision that it has been sent."""

    send: Callable[[str | bytes], Awaitable[None]]
    revision: int
    unacknowledged: int = 0
    was_skipped: bool = False

    async def deliver(self, data: str | bytes) -> None:
        # Counted first, since the tab may acknowledge it before the send returns.
        self.unacknowledged += 1
        try:
            await self.send(data)
        except Exception:
            self.unacknowledged -= 1
            raise


class Feed:
    """Renders one lane of one page at each change, and sends the frame to every reader."""

    def __init__(self, page: Page, lane: str) -> None:
        self.page = page
        self.lane = lane
        self.readers: set[Reader] = set()
        self.watch = changes.Watch(*LANES[lane])
        self.sending = asyncio.Lock()
        self.task = asyncio.create_task(self.run())

    async def run(self) -> None:
        next_frame_at = 0.0
        with self.watch:
            while True:
                await self.watch.wait()
                if self.lane == "trees":
                    await self.let_cards_go_first()
                try:
                    async with self.sending:
                        parts = await self.send()
                except Exception as error:
                    if isinstance(error, health.OUTAGES):
                        health.outage(error)
                        await self.send_problems()
                    else:
                        log.exception("Could not update a page; trying again.")
                    await asyncio.sleep(1)
                    self.watch.changed.set()
                    continue
                if self.lane == "trees":
                    now = time.monotonic()
                    next_frame_at = max(next_frame_at, now - BURST_SECONDS) + parts / PARTS_PER_SECOND
                    next_frame_at = min(next_frame_at, now + LONGEST_PAUSE_SECONDS)
                    await asyncio.sleep(next_frame_at - now)

    async def let_cards_go_first(self) -> None:
        """A request changes rows too. Drawn at once, the two frames would share the GIL, and the card would be late."""
        # The other lane may have been woken by the same write, and not have begun yet.
        await asyncio.sleep(0)
        if cards := _feeds.get((self.page, "inbox")):
            async with cards.sending:
                pass

    async def send(self) -> int:
        """Returns how many parts the frame held."""
        for reader in self.readers:
            reader.was_skipped = reader.unacknowledged >= UNACKNOWLEDGED
        ready = [reader for reader in self.readers if not reader.was_skipped]
        if not ready:
            return 0
        data, revision, parts = await run(readers, self.render, min(reader.revision for reader in ready))
        failure = None
        for reader in ready:
            try:
                if data:
                    await reader.deliver(data)
                # Set only after sending. If the send fails, the next frame must hold these parts too.
                reader.revision = revision
            except Exception as error:
                failure = error  # the other tabs still get theirs
        if failure:
            raise failure
        return parts

    async def send_problems(self) -> None:
        for reader in [reader for reader in self.readers if reader.unacknowledged < UNACKNOWLEDGED]:
            frame = Frame(reader.revision)
            status.draw_problems(frame)
            await reader.deliver(frame.json(lane=self.lane))

    def render(self, since: int) -> tuple[str | bytes, int, int]:
        frame = self.page.since(since, self.lane)
        text = frame.json(lane=self.lane) if frame else ""
        # Compressed once for all the tabs. The websocket's own compression would do it again for each.
        data = zlib.compress(text.encode(), 1) if len(text) > COMPRESS_OVER_CHARACTERS else text
        return data, frame.revision, len(frame.parts)

    def acknowledge(self, reader: Reader) -> None:
        reader.unacknowledged = max(reader.unacknowledged - 1, 0)
        if reader.was_skipped:
            self.watch.changed.set()


_feeds: dict[tuple[Page, str], Feed] = {}


def join(page: Page, lane: str, reader: Reader) -> Feed:
    if (page, lane) not in _feeds:
        _feeds[page, lane] = Feed(page, lane)
    feed = _feeds[page, lane]
    feed.readers.add(reader)
    feed.watch.changed.set()
    return feed


def leave(feed: Feed, reader: Reader) -> None:
    feed.readers.discard(reader)
    if not feed.readers:
        _feeds.pop((feed.page, feed.lane)).task.cancel()
