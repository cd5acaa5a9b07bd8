"""Sessions whose transcripts we have not loaded, so that search finds them only by title."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from inbox import clock
from inbox.models import Server, Session
from inbox.queries.planner import in_project_without_index

WEEK = 7 * clock.DAY


class Unloaded(NamedTuple):
    total: int
    # Whether some of them are loaded only if a person asks.
    loadable: bool


def left_until_wanted(server: Server) -> Q:
    """The old sessions whose transcripts are read only on request, since that makes the server load a folder."""
    if not server.source.reading_loads_directory:
        return Q(pk__in=[])
    recent = clock.now() - WEEK
    unused = Q(updated_at__lte=recent, opened_at__lte=max(recent, server.created_at))
    return unused & Q(server=server, known=True, active=False, transcript_wanted=False)


def sessions(project: str, server_id: int | None) -> QuerySet[Session]:
    found = Session.objects.filter(needs_transcript=True)
    if project:
        found = found.filter(in_project_without_index(project))
    return found.filter(server=server_id) if server_id else found


def summary(project: str, server_id: int | None) -> Unloaded:
    found = sessions(project, server_id)
    total = found.count()
    servers = Server.objects.filter(followed=True) if total else ()
    return Unloaded(total, loadable=any(found.filter(left_until_wanted(server)).exists() for server in servers))
