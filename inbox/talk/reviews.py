"""Ends the items that stand for one agent's message to another, and tells the sender what became of it."""

from inbox.items import Ask, Review, Send, Spawn, State
from inbox.lib import summaries
from inbox.models import InboxItem, Message, Session
from inbox.models.message import UNSENT
from inbox.projection import requests
from inbox.store.batch import Batch

# What a note to its sender calls a message of each kind.
NOUNS: dict[str, str] = {Message.Kind.ASK: Ask.noun, Message.Kind.SPAWN: Spawn.noun}


def withdraw(batch: Batch, item: InboxItem, state: str, reason: str) -> None:
    """Takes the item's message back, if it has not gone yet."""
    message = batch.message(item.content_as(Review).message_id)
    if message and message.state in UNSENT:
        message.state = state
        message.reason = reason
        batch.save(message)


def show_hold(batch: Batch, message: Message) -> None:
    """An ask keeps its card after it is allowed, and the card says why its target has not been given it."""
    ask = batch.item(message.item_id) if message.kind == Message.Kind.ASK else None
    if ask and ask.pending and ask.awaits_answer:
        content = ask.content_as(Ask)
        content.held = message.reason if message.state == Message.State.HELD else ""
        ask.content = content
        batch.save(ask)


def describe_edit(item: InboxItem) -> str:
    """Tells a sender the whole wording that replaced its own. Empty if there was no edit."""
    review = item.content_as(Review)
    if not review.edited:
        return ""
    return f"The user edited your {review.noun}. This wording replaced yours:\n\n{review.edited}"


def tell_sender(batch: Batch, item: InboxItem, what_happened: str) -> None:
    text = f"Your {item.content_as(Review).noun} {item.id} (“{summaries.line(item.summary, 80)}”) {what_happened}"
    if edit := describe_edit(item):
        text += f"\n\n{edit}"
    batch.save(Message(session_id=item.session_id, kind=Message.Kind.NOTE, text=text, item_id=item.id, wake=False))


def expire_silently(batch: Batch, item: InboxItem, why: str) -> None:
    """Expires an item of any kind, and sends its session no note."""
    if item.is_a(Review):
        withdraw(batch, item, Message.State.CANCELLED, why)
    requests.settle(batch, item, State.EXPIRED, reason=why)


def expire(batch: Batch, item: InboxItem, why: str) -> None:
    expire_silently(batch, item, why)
    tell_sender(batch, item, f"has expired: {why}. Carry on without it.")


def fail_delivery(batch: Batch, message: Message, reason: str) -> None:
    """Gives the message up, ends the ask that waits on it, and tells the agent that sent it."""
    message.state = Message.State.FAILED
    message.reason = reason
    batch.save(message)
    why = f"could not be delivered ({reason.rstrip('.')})"
    if message.kind == Message.Kind.ASK:
        ask = batch.item(message.item_id)
        if ask and ask.pending:
            expire(batch, ask, f"it {why}")
    elif should_notify_sender(batch, message):
        noun = NOUNS.get(message.kind, Send.noun)
        text = f"Your {noun} (“{summaries.line(message.text, 80)}”) {why}. Carry on without it."
        batch.save(Message(session_id=message.sender_id, kind=Message.Kind.NOTE, text=text, wake=False))


def should_notify_sender(batch: Batch, message: Message) -> bool:
    sender = batch.session(message.sender_id) if message.sender_id else None
    if sender is None or sender.deleted or not batch.server(sender.server_id).followed:
        return False
    if message.kind == Message.Kind.SPAWN:
        return not message.caller_waits
    # TASK: the sender learns of a failure from the child's result. RESULT: we write these, so no agent needs telling.
    return message.kind not in (Message.Kind.TASK, Message.Kind.RESULT)


def end_for_stop(batch: Batch, sessions: list[Session], by: str) -> None:
    """Ends these sessions' open reviews and spawns, which would otherwise go ahead when the stop is lifted."""
    why = f"its session was stopped by {by}"
    batch.load_pending(session.id for session in sessions)
    batch.load_messages(session.id for session in sessions)
    for session in sessions:
        for item in batch.pending(session.id):
            if item.under_review:
                expire(batch, item, why)
        for message in batch.messages(session.id):
            if message.kind in (Message.Kind.SPAWN, Message.Kind.TASK) and message.state in UNSENT:
                message.state = Message.State.CANCELLED
                message.reason = why
                message.owes_result = False
                batch.save(message)
                text = f"Your child “{message.child_title}” did not start: it was stopped by {by}."
                batch.save(Message(session_id=message.sender_id, kind=Message.Kind.NOTE, text=text, wake=False))


def abandon(batch: Batch, sessions: list[Session], why: str) -> None:
    """For sessions that are gone: expires their items, and cancels the messages that would then wait for ever."""
    ids = [session.id for session in sessions]
    batch.load_pending(ids)
    batch.load_messages(ids)
    for id in ids:
        for item in batch.pending(id):
            expire_silently(batch, item, why)
    # Also cancel what these sessions sent past the message limit: only a person writing to their tree would release it.
    over_limit = batch.adopt_messages(
        Message.objects.filter(state=Message.State.HELD, over_limit=True, sender_id__in=ids)
    )
    incoming = [message for id in ids for message in batch.messages(id)]
    for message in (*over_limit, *incoming):
        message.state = Message.State.CANCELLED
        message.reason = why
        batch.save(message)
