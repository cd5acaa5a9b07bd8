"""Makes the same call to each of several sessions' sources, in parallel."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from inbox import sources
from inbox.models import Server, Session

T = TypeVar("T")

THREADS = 16


def call_each(
    sessions: list[Session], capability: Callable[..., T], choose: Callable[[T], Callable[[sources.Ref], None]]
) -> list[sources.SourceError]:
    """Skips the sessions whose source lacks the capability. An agent that polls, say, fetches its own stops."""
    servers = Server.objects.in_bulk({session.server_id for session in sessions})

    def call(session: Session) -> sources.SourceError | None:
        try:
            if (server := servers[session.server_id]).supports(capability):
                choose(server.require(capability))(session.ref)
        except sources.SourceError as error:
            return None if isinstance(error, sources.Gone) else error
        return None

    with ThreadPoolExecutor(THREADS) as pool:
        return [failure for failure in pool.map(call, sessions) if failure]
