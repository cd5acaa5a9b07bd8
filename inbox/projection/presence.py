"""Whether the process behind each session of an HTTP agent is still alive.

A token can outlive the process that used it, and several processes can share one. So a batch that leaves a session out
of `alive` only starts a timer. The session's state becomes unknown if no process vouches for it (lists it as alive) in
time, and is restored when one does.
"""

from collections.abc import Collection, Iterable

from inbox import clock, events, limits
from inbox.models import Server, Session
from inbox.projection import requests, runs
from inbox.store.batch import Batch

UNCONFIRMED = "its agent did not confirm that it ended"


def record_alive(batch: Batch, server: Server, alive: Collection[str] | None) -> None:
    """With no list, a batch vouches for all of its token's sessions."""
    active = Session.objects.filter(active=True, server=server).values_list("id", "unvouched_since")
    vouched = []
    left_out = []
    for id, unvouched_since in active:
        listed = alive is None or id in alive
        if listed and unvouched_since:
            vouched.append(id)
        elif not listed and not unvouched_since:
            left_out.append(id)
    batch.load_sessions(vouched + left_out)
    vouch(batch, vouched)
    for id in left_out:
        if session := batch.session(id):
            session.unvouched_since = clock.now()
            batch.save(session)


def vouch(batch: Batch, session_ids: Iterable[str]) -> None:
    for id in session_ids:
        session = batch.session(id)
        if session and session.unvouched_since:
            session.unvouched_since = 0
            session.unreachable_since = 0
            batch.save(session)


def overdue() -> list[str]:
    """The sessions that no process has vouched for in time, and whose state is not yet unknown."""
    since = clock.now() - limits.AGENT_SILENCE_SECONDS * clock.SECOND
    found = Session.objects.filter(active=True, unvouched_since__range=(1, since), unreachable_since=0)
    return list(found.values_list("id", flat=True))


def mark_unknown(batch: Batch, session_ids: list[str]) -> None:
    batch.load_sessions(session_ids)
    for id in session_ids:
        if session := batch.session(id):
            session.unreachable_since = session.unvouched_since
            batch.save(session)


def end_silent(batch: Batch, stopped: list[Session]) -> None:
    """Ends the stopped sessions that have no process to report their end. A process that returns gets the stop."""
    for session in stopped:
        if session.state == Session.State.UNKNOWN and batch.server(session.server_id).posts_events:
            end_unconfirmed(batch, session)


def end_unconfirmed(batch: Batch, session: Session) -> None:
    """Ends a run at a person's request, since its source may never report the end. A later report wins."""
    server = batch.server(session.server_id)
    if session.running:
        ended = events.StateSeen(session=session.id, state="stopped")
        runs.apply_state(batch, server, max(clock.stamp(), session.run_stamp), session, ended)
        session.detail = UNCONFIRMED
        session.end_unconfirmed = server.polls
        batch.save(session)
    expire_requests(batch, session)


def resume_if_alive(batch: Batch, server: Server, alive: Collection[str]) -> None:
    """Undoes `end_unconfirmed` for the sessions that their agent lists as alive."""
    ended = Session.objects.filter(end_unconfirmed=True, server=server).values_list("id", flat=True)
    for id in ended:
        if id in alive and (session := batch.session(id)) and session.end_unconfirmed:
            working = events.StateSeen(session=id, state="working")
            runs.apply_state(batch, server, max(clock.stamp(), session.run_stamp), session, working)
            session.end_unconfirmed = False


def expire_requests(batch: Batch, session: Session) -> None:
    """This includes a question that no call waits for, which outlasts an idle session but not a stopped one."""
    for item in batch.pending(session.id) if session.requests else ():
        if item.blocks:
            requests.settle(batch, item, "expired", reason="outcome unknown" if item.claimed else "its run has ended")
