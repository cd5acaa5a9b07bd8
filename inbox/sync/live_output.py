"""The output of a command that still runs. It is fetched only for a page that shows it, and is not stored."""

import threading

from cachetools import TTLCache, cached

from inbox import sources
from inbox.models import Entry

# The tabs that show one command share its server's answer for this long.
SHARED_SECONDS = 0.8
recent: TTLCache[str, str] = TTLCache(64, SHARED_SECONDS)


def is_offered(call: Entry) -> bool:
    is_running = call.kind == Entry.Kind.CALL and call.status == Entry.Status.RUNNING
    return is_running and bool(call.command) and call.session.server.supports(sources.LiveOutput)


@cached(recent, key=lambda call: call.ref, lock=threading.Lock())
def so_far(call: Entry) -> str:
    """Raises `SourceError` if the server does not answer."""
    source = call.session.server.require(sources.LiveOutput)
    return source.output_so_far(call.session.ref, sources.Command(call.key, call.command or "", call.at))
