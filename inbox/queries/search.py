"""Finds sessions and entries by their words, project, server and state."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.db.models.lookups import Exact

from inbox.models import Entry, Session
from inbox.models.session import ARCHIVED, SERVER_KEY
from inbox.models.session_bases.run import RUNNING
from inbox.queries import fulltext, trees
from inbox.queries.planner import in_project_without_index

HITS = 50
REACHABLE = Q(active=True, unreachable_since=0)
STATES: dict[str, Q] = {
    Session.State.WAITING: REACHABLE & (Q(requests__gt=0) | Q(reviews__gt=0, run__in=RUNNING)),
    Session.State.WORKING: REACHABLE & Q(requests=0, reviews=0, run=Session.Run.WORKING),
    Session.State.RETRYING: REACHABLE & Q(requests=0, reviews=0, run=Session.Run.RETRYING),
    Session.State.IDLE: Q(requests=0, run=Session.Run.IDLE),
    Session.State.FAILED: Q(requests=0, run=Session.Run.FAILED),
    Session.State.STOPPED: Q(requests=0, run=Session.Run.STOPPED),
    Session.State.UNKNOWN: Q(active=True, unreachable_since__gt=0) & (Q(requests__gt=0) | Q(run__in=RUNNING)),
    "archived": ARCHIVED,
}


@dataclass
class Hit:
    session: Session
    entry: Entry | None = None

    @property
    def text(self) -> str:
        if self.entry is None or self.entry.kind == Entry.Kind.TITLE:
            return ""
        if self.entry.kind == Entry.Kind.CALL:
            return self.entry.command or self.entry.summary
        return self.entry.summary or self.entry.text


def filtered_sessions(project: str, server: int | None, state: str) -> QuerySet[Session]:
    """Only the narrowest filter uses its index, since SQLite cannot tell which that is.

    A state other than idle is taken to be narrower than a project, and a project narrower than a server.
    """
    is_rare_state = state in STATES.keys() - {Session.State.IDLE}
    sessions = Session.objects.filter(STATES.get(state, Q()), deleted=False, known=True)
    if project:
        sessions = sessions.filter(in_project_without_index(project) if is_rare_state else Q(project=project))
    if server:
        sessions = sessions.filter(Q(server=server) if is_rare_state or project else Exact(SERVER_KEY, server))
    return sessions


def find(
    typed: str, project: str = "", server: int | None = None, state: str = "", page: int = 1
) -> tuple[list[Hit], bool]:
    """One page of hits, titles first and then the newest, and whether there are more."""
    sessions = filtered_sessions(project, server, state)
    start = (page - 1) * HITS
    if not typed.strip():
        if state in ("", Session.State.IDLE, "archived"):
            sessions = sessions.filter(parent_id="")
        found = list(sessions.order_by("-tree_updated_at")[start : start + HITS + 1])
        return [Hit(session) for session in found[:HITS]], len(found) > HITS
    ids = fulltext.newest(fulltext.phrases(typed), sessions, start + HITS + 1, bool(project or server or state))
    entries = Entry.objects.defer("diff").in_bulk(ids[start : start + HITS])
    owners = trees.by_id(entry.session_id for entry in entries.values())
    hits = [Hit(owners[entries[id].session_id], entries[id]) for id in ids[start : start + HITS] if id in entries]
    return hits, len(ids) > start + HITS
