"""Reads an event stream ahead of the database, so that each event is stamped when it arrives."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from inbox import clock

# Past this, reading waits for the database.
MOST_CHARACTERS = 8 * 2**20


class RawEvent(NamedTuple):
    stamp: int
    text: str


class Backlog:
    """The first event can be taken at once, and those that arrive while it is stored form the next batch."""

    def __init__(self) -> None:
        self.events: list[RawEvent] = []
        self.characters = 0
        self.ended = False
        self.filled = asyncio.Event()
        self.drained = asyncio.Event()

    async def fill(self, stream: AsyncIterator[str]) -> None:
        try:
            async for text in stream:
                self.events.append(RawEvent(clock.stamp(), text))
                self.characters += len(text)
                self.filled.set()
                if self.characters > MOST_CHARACTERS:
                    self.drained.clear()
                    await self.drained.wait()
        finally:
            self.ended = True
            self.filled.set()

    async def take(self, most: int) -> list[RawEvent]:
        """Waits for an event. Returns none only when the stream has ended, and all of its events were taken."""
        if not self.events and not self.ended:
            self.filled.clear()
            await self.filled.wait()
        taken = self.events[:most]
        del self.events[:most]
        self.characters -= sum(len(event.text) for event in taken)
        self.drained.set()
        return taken
