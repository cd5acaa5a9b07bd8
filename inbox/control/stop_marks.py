"""A stopped session is marked, and whatever starts in it is interrupted, until a person writes to it."""

from inbox import clock
from inbox.control import signals
from inbox.models import Message, Session
from inbox.store.batch import Batch


def mark_stopped(batch: Batch, top: Session, by: str) -> list[Session]:
    """Marks the session and its descendants. Returns them, parents first."""
    members = batch.subtree(top)
    batch.load_messages(member.id for member in members)
    for member in members:
        member.stopped_at = clock.now()
        member.stopped_by = by
        batch.save(member)
        for message in batch.messages(member.id):
            if message.state == Message.State.QUEUED and message.from_person:
                message.state = Message.State.CANCELLED
                message.reason = "The session was stopped first."
                batch.save(message)
    signals.sessions_stopped.send(None, batch=batch, sessions=members, by=by)
    return members


def clear_stop(batch: Batch, session: Session) -> None:
    for member in batch.subtree(session):
        if member.stopped_at:
            member.stopped_at = 0
            batch.save(member)
    signals.stop_lifted.send(None, batch=batch, session=session)
    batch.topics.add("outbox")
