"""Keeps the branch of each running session current. A session that has ended keeps the branch that it ended on."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress

from inbox import clock, projection, sources
from inbox.events import SessionSeen, StampedEvent
from inbox.lib.threads import callers, run
from inbox.models import Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.store import rows

# A server that is still loading a directory cannot name its branch yet.
ATTEMPTS = 10
RETRY_SECONDS = 1
# Sessions that start together are asked about together.
PAUSE_SECONDS = 0.1


class BranchTracker:
    """Asks when a session is made, when a run starts or ends, and when the source says that a branch has changed."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.running: set[str] = set()
        # The sessions to ask about, each with the number of attempts that it has left.
        self.due: dict[str, int] = {}
        self.wanted = asyncio.Event()

    def note(self, events: Iterable[StampedEvent]) -> None:
        """Takes live events, once they are stored."""
        for _, event in events:
            if event.type == "state" and (event.state in RUNNING) != (event.session in self.running):
                self.running ^= {event.session}
                self.ask_about([event.session])
            elif event.type == "session" and event.created_at and event.created_at == event.updated_at:
                self.ask_about([event.session])

    def ask_about(self, ids: Iterable[str]) -> None:
        self.due.update(dict.fromkeys(ids, ATTEMPTS))
        self.wanted.set()

    async def run(self) -> None:
        self.running |= await run(callers, running_sessions, self.server)
        self.ask_about(self.running)
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if self.due else None):
                    await self.wanted.wait()
            self.wanted.clear()
            asked, self.due = self.due, {}
            for id in await run(callers, update, self.server, asked):
                if asked[id] > 1:
                    self.due.setdefault(id, asked[id] - 1)
            await asyncio.sleep(PAUSE_SECONDS)


def running_sessions(server: Server) -> set[str]:
    return set(Session.objects.filter(active=True, server=server, run__in=RUNNING).values_list("id", flat=True))


def update(server: Server, ids: Collection[str]) -> set[str]:
    """Stores the present branch of these sessions. Returns those of which the server could not say."""
    # Not whole rows: thousands of sessions may be asked about each second.
    sessions = rows.columns_having(Session, ("id", "directory", "branch"), "id", ids, "NOT deleted")
    directories = {directory for _, directory, _ in sessions} - {""}
    branches: dict[str, str] = {}
    if directories:
        with suppress(sources.SourceError):
            branches = server.require(sources.Branches).branches(directories)
    changed = [
        SessionSeen(session=id, branch=branches[directory])
        for id, directory, branch in sessions
        if branches.get(directory, branch) != branch
    ]
    projection.apply(server, [(clock.stamp(), event) for event in changed])
    return {id for id, directory, _ in sessions if directory not in branches}
