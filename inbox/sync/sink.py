"""Stores the events of one run of a source."""

import asyncio
from collections.abc import Iterable

from inbox import projection, sources
from inbox.events import Listed, StampedEvent, TranscriptOutdated
from inbox.lib.threads import run, writer
from inbox.models import Server
from inbox.store import audience, changes, health
from inbox.sync.branches import BranchTracker

OUTAGE_PAUSE_SECONDS = 0.5


class DatabaseSink:
    batch_size = projection.EVENTS_PER_BATCH

    def __init__(self, server: Server) -> None:
        self.server = server
        self.is_open = asyncio.Event()
        # Wakes the task that registers the agent tools.
        self.tools_watch = changes.Watch("site")
        self.branches = BranchTracker(server)
        self.unstored: list[StampedEvent] = []
        # The sessions that had an event before the session list was stored. None from then on.
        self.early_sessions: set[str] | None = set()

    def opened(self) -> None:
        self.is_open.set()

    def tools_needed(self) -> None:
        self.tools_watch.changed.set()

    def branch_changed(self) -> None:
        self.branches.ask_about(self.branches.running)

    def is_watched(self) -> bool:
        return audience.is_present()

    async def put(self, events: Iterable[StampedEvent]) -> None:
        received = await run(writer, self.apply, events)
        while self.unstored:
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
            await run(writer, self.store)
        if self.server.supports(sources.Branches):
            self.branches.note(received)

    def apply(self, events: Iterable[StampedEvent]) -> list[StampedEvent]:
        self.unstored = received = list(events)
        if self.early_sessions is not None:
            self.early_sessions.update(event.session for _, event in self.unstored if not isinstance(event, Listed))
        self.store()
        return received

    def store(self) -> None:
        """Keeps the events through a database outage, since no snapshot repeats which call started a child."""
        try:
            projection.apply(self.server, self.unstored)
            self.unstored = []
        except health.OUTAGES as error:
            health.outage(error)

    def reload_early_sessions(self) -> None:
        """An event that comes before the session list makes its session look up to date, even if it is not."""
        session_ids = self.early_sessions or ()
        self.early_sessions = None
        projection.apply(self.server, [(0, TranscriptOutdated(session=id)) for id in session_ids])
