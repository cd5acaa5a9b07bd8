"""Servers that share a home list the same sessions, and each knows only its own runs.

So a session passes to a server that runs it, and has not ended while any does.
"""

from inbox.models import Server, Session
from inbox.models.session_bases.run import OtherRun
from inbox.projection import requests
from inbox.store.batch import Batch


def note(batch: Batch, server: Server, stamp: int, session: Session, runs: bool) -> None:
    """Keeps the word of a server that does not hold the session. Only its own newer word outdates it."""
    last = session.other_runs_by_server.get(server.id, OtherRun(stamp=0, running=False))
    if session.running and server.id != session.server_id and stamp >= last.stamp:
        session.other_runs[str(server.id)] = OtherRun(stamp, runs)
        batch.save(session)
        if last.running and not runs:
            requests.run_ended(batch, server, stamp, session)


def runs_elsewhere(batch: Batch, server: Server, stamp: int, session: Session, runs: bool) -> bool:
    """Settles who holds the session, and says whether that is another server."""
    if server.id != session.server_id:
        holder = batch.server(session.server_id)
        if not runs and session.running and holder.followed:
            return True
        if runs or session.running or not holder.up:
            hand_over(session, server.id, OtherRun(session.run_stamp, session.running and holder.up))
    if runs:
        return False
    other_runs = session.other_runs_by_server
    next_server = next((id for id, run in other_runs.items() if run.running), None)
    if next_server is None:
        session.other_runs = {}
        return False
    session.run, session.detail, session.retry_at = Session.Run.WORKING, "", 0
    session.unreachable_since = 0
    session.run_stamp = other_runs[next_server].stamp
    hand_over(session, next_server, OtherRun(stamp, running=False))
    batch.save(session)
    requests.run_ended(batch, server, stamp, session)
    return True


def hand_over(session: Session, server_id: int, last_state: OtherRun) -> None:
    session.other_runs[str(session.server_id)] = last_state
    session.other_runs.pop(str(server_id), None)
    session.server_id = server_id


def forget(batch: Batch, server: Server) -> None:
    """If it still runs them when it is back, its snapshot says so."""
    for session in batch.adopt(Session.objects.filter(active=True).exclude(other_runs={})):
        if session.other_runs.pop(str(server.id), None):
            batch.save(session)
