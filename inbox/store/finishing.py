"""What follows when a session and everything below it stops being active, or starts again."""

from inbox import clock
from inbox.models import Session


def set_active(session: Session, active: bool, revision: int) -> None:
    if not (session.active and active):
        session.listing_revision = revision
    if not session.parent_id and session.active != active:
        # Nobody needs to be notified of the end of a tree that was stopped.
        finished = not active and session.run in (Session.Run.IDLE, Session.Run.FAILED) and not session.stopped_at
        session.finished_at = clock.now() if finished else 0
        session.archived_here = False
        if active:
            session.active_since = session.started_at if session.running else clock.now()
            session.rested_at = session.ended_at
    session.active = active
