"""How an ask ends, other than by its target's answer."""

from collections.abc import Iterable
from typing import Any

from inbox import clock, limits, summaries
from inbox.batch import Batch, writing
from inbox.models import InboxItem, Message, Session
from inbox.models.message import UNSENT
from inbox.projection import requests


def reply(ask: InboxItem, text: str, **fields: Any) -> Message:
    return Message(session_id=ask.session_id, kind="answer", text=text, subject=ask.summary, item_id=ask.id, **fields)


def withdraw(batch: Batch, item: InboxItem, state: str, reason: str) -> None:
    """Takes the item's message back, if it has not gone yet."""
    message = batch.message(item.detail["message_id"])
    if message and message.state in UNSENT:
        message.state, message.reason = state, reason
        batch.save(message)


def tell_sender(batch: Batch, item: InboxItem, what_happened: str) -> None:
    what = {"ask": "question", "message": "message", "spawn": "request to spawn"}[item.kind]
    text = f"Your {what} {item.id} (“{summaries.line(item.summary, 80)}”) {what_happened}"
    batch.save(Message(session_id=item.session_id, kind=Message.Kind.NOTE, text=text, item_id=item.id, wake=False))


def overdue(ask: InboxItem) -> bool:
    return ask.created_at < clock.now() - limits.ASK_HOURS * clock.HOUR


def expire(batch: Batch, item: InboxItem, why: str) -> None:
    withdraw(batch, item, "cancelled", why)
    requests.settle(batch, item, "expired", reason=why)
    tell_sender(batch, item, f"has expired: {why}. Carry on without it.")


def expire_overdue(batch: Batch, items: Iterable[InboxItem]) -> None:
    for item in items:
        if item.kind == "ask" and item.pending and overdue(item):
            expire(batch, item, f"nobody answered it in {limits.ASK_HOURS} hours")


def sweep() -> None:
    """Expires what has waited too long, or has lost its target."""
    items = list(InboxItem.objects.filter(state="pending", kind__in=("ask", "message")))
    targets = Session.objects.filter(id__in={item.detail["target_id"] for item in items}, deleted=True)
    deleted = set(targets.values_list("id", flat=True))
    if due := [i for i in items if i.detail["target_id"] in deleted or (i.kind == "ask" and overdue(i))]:
        with writing() as batch:
            own = batch.adopt_items(InboxItem.objects.filter(id__in=[item.id for item in due], state="pending"))
            expire_overdue(batch, own)
            for item in own:
                if item.pending:
                    expire(batch, item, "the session that it was for has been deleted")
