"""Interrupts whatever runs in a session that bears the stop mark."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby

from inbox import clock, sources
from inbox.actions.passing import passing_over
from inbox.batch import Batch, writing
from inbox.models import Server, Session
from inbox.models.session import RUNNING

AGAIN_AFTER = 3 * clock.SECOND
SIDE_BY_SIDE = 16


def send_due(server: Server) -> bool:
    """Says whether any marked session still ran."""
    marked = Session.objects.filter(active=True, server=server, stopped_at__gt=0, run__in=RUNNING)
    told = list(marked.values_list("interrupted_at", flat=True))
    if told and min(told) < clock.now() - AGAIN_AFTER:
        with writing() as batch:
            due = claim(batch, batch.adopt(marked))
        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            for level in levels(due):
                list(pool.map(partial(interrupt, server.source), [s.ref for s in level if must_stop(s)]))
    return bool(told)


def levels(sessions: list[Session]) -> list[list[Session]]:
    """Whoever is stopped takes with it the children that it waits on. Any other child goes before its parent, which
    its end would otherwise wake for one more step."""
    awaited = {id for session in sessions for id in session.awaited_ids}

    def turn(session: Session) -> int:
        depth = len(session.ancestor_ids)
        return depth if session.id in awaited else -depth

    return [list(level) for _, level in groupby(sorted(sessions, key=turn), turn)]


def interrupt(source: sources.Source, session: sources.Ref) -> None:
    with passing_over():
        source.interrupt(session)


def claim(batch: Batch, sessions: list[Session]) -> list[Session]:
    due = [session for session in sessions if session.running and session.interrupted_at < clock.now() - AGAIN_AFTER]
    for session in due:
        session.interrupted_at = clock.now()
        batch.save(session)
    return due


def must_stop(session: Session) -> bool:
    # Its parent's interrupt may have ended it, or a person's prompt cleared its mark.
    return Session.objects.filter(id=session.id, stopped_at__gt=0, run__in=RUNNING).exists()
