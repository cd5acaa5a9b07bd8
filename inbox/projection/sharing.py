"""Servers that share a home list the same sessions, and each knows only its own runs.

So a session passes to a server that runs it, and has not ended while any does.
"""

from inbox.models import Server, Session
from inbox.projection import requests
from inbox.store.batch import Batch


def note(batch: Batch, server: Server, stamp: int, session: Session, runs: bool) -> None:
    """Keeps the word of a server that does not hold the session. Only its own newer word outdates it."""
    stamped_events, ran = session.other_runs.get(str(server.id), (0, False))
    if session.running and server.id != session.server_id and stamp >= stamped_events:
        session.other_runs[str(server.id)] = [stamp, runs]
        batch.save(session)
        if ran and not runs:
            requests.run_ended(batch, server, stamp, session)


def runs_elsewhere(batch: Batch, server: Server, stamp: int, session: Session, runs: bool) -> bool:
    """Settles who holds the session, and says whether that is another server."""
    if server.id != session.server_id:
        holder = batch.server(session.server_id)
        if not runs and session.running and holder.followed:
            return True
        if runs or session.running or not holder.up:
            hand_over(session, server.id, [session.run_stamp, session.running and holder.up])
    if runs:
        return False
    next_server = next((id for id, (_, running) in session.other_runs.items() if running), None)
    if next_server is None:
        session.other_runs = {}
        return False
    session.run, session.detail, session.retry_at = "working", "", 0
    session.unreachable_since = 0
    session.run_stamp = session.other_runs[next_server][0]
    hand_over(session, int(next_server), [stamp, False])
    batch.save(session)
    requests.run_ended(batch, server, stamp, session)
    return True


def hand_over(session: Session, server_id: int, last_state: list) -> None:
    session.other_runs[str(session.server_id)] = last_state
    session.other_runs.pop(str(server_id), None)
    session.server_id = server_id


def forget(batch: Batch, server: Server) -> None:
    """If it still runs them when it is back, its snapshot says so."""
    for session in batch.adopt(Session.objects.filter(active=True).exclude(other_runs={})):
        if session.other_runs.pop(str(server.id), None):
            batch.save(session)
