"""Follows the messages that we sent to a session as they appear in its transcript."""

from inbox import clock, events
from inbox.models import Entry, Message, Session
from inbox.models.message import OPEN
from inbox.store.batch import Batch


def message_in(batch: Batch, session: Session, entry: events.EntrySeen, order: int) -> str:
    """The id of the message that this entry holds, found by its text, or by its place if it has been seen before."""
    stored = Message.objects.filter(session_id=session.id, created_at__lte=order // Entry.PLACES)
    messages = batch.adopt_messages(stored.filter(order__in=(0, order)).order_by("created_at", "id"))
    placed = [message for message in messages if message.order == order]
    unplaced = [message for message in messages if not message.order and message.text in entry.text]
    # The source may have put words around the text, so the longest that fits is the one.
    unplaced.sort(key=lambda message: (-len(message.text), message.state not in OPEN))
    return next((message.id for message in placed + unplaced), "")


def track(batch: Batch, session: Session, entry: Entry, after: str | None) -> None:
    """A message is delivered once it is in the transcript, and seen once a step has started on it."""
    if arrived := batch.unplaced_message(session.id, entry.key):
        arrived.state = Message.State.DELIVERED
        arrived.reason = ""
        arrived.order = entry.order
        arrived.delivered_at = arrived.delivered_at or clock.now()
        batch.save(arrived)
        entry.summary = arrived.text  # search reads this, rather than the framing that we put around the text
        batch.save(entry)
    for message in batch.messages(session.id):
        if entry.kind == Entry.Kind.STEP and message.order:
            last_read = batch.entry(session.id, after) if after else entry
            if last_read and last_read.order >= message.order:
                message.state = Message.State.SEEN
                if message_entry := batch.entry(session.id, message.id):
                    batch.redraw(message_entry)  # the transcript shows the message's state
                batch.save(message)
