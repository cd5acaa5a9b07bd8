"""Servers that share a data folder list the same sessions, and each knows only its own runs.

So the server that runs a session becomes its owner, and the session has not ended while any server runs it.
"""

from inbox.models import Server, Session
from inbox.models.session_bases.run import OtherRun
from inbox.projection import requests
from inbox.store.batch import Batch


def record_other_run(batch: Batch, server: Server, stamp: int, session: Session, running: bool) -> None:
    """Records this server's state for a session that another server owns.

    Only a newer event from the same server replaces that state.
    """
    last = session.other_runs_by_server.get(server.id, OtherRun(stamp=0, running=False))
    if session.running and server.id != session.server_id and stamp >= last.stamp:
        session.other_runs[str(server.id)] = OtherRun(stamp, running)
        batch.save(session)
        if last.running and not running:
            requests.expire_with_run(batch, server, stamp, session)


def runs_elsewhere(batch: Batch, server: Server, stamp: int, session: Session, running: bool) -> bool:
    """Moves the session to its right owner. Says whether it runs on another server, so this event does not apply."""
    if server.id != session.server_id:
        owner = batch.server(session.server_id)
        if not running and session.running and owner.followed:
            return True
        if running or session.running or not owner.up:
            hand_over(session, server.id, OtherRun(session.run_stamp, session.running and owner.up))
    if running:
        return False
    other_runs = session.other_runs_by_server
    next_server = next((id for id, run in other_runs.items() if run.running), None)
    if next_server is None:
        session.other_runs = {}
        return False
    session.run = Session.Run.WORKING
    session.detail = ""
    session.retry_at = 0
    session.unreachable_since = 0
    session.run_stamp = other_runs[next_server].stamp
    hand_over(session, next_server, OtherRun(stamp, running=False))
    batch.save(session)
    requests.expire_with_run(batch, server, stamp, session)
    return True


def hand_over(session: Session, server_id: int, last_state: OtherRun) -> None:
    session.other_runs[str(session.server_id)] = last_state
    session.other_runs.pop(str(server_id), None)
    session.server_id = server_id


def forget(batch: Batch, server: Server) -> None:
    """Forgets this server's runs of sessions that others own. When it is back, its snapshot reports them again."""
    for session in batch.adopt(Session.objects.filter(active=True).exclude(other_runs={})):
        if session.other_runs.pop(str(server.id), None):
            batch.save(session)
