"""How an ask ends, other than by its target's answer."""

from collections.abc import Iterable
from typing import Any

from inbox import clock, limits
from inbox.batch import Batch, writing
from inbox.models import InboxItem, Message, Session
from inbox.projection import reviews


def reply(ask: InboxItem, text: str, **fields: Any) -> Message:
    # In the text itself, so that no reader can take a bare "yes" for the answer to its own wording.
    if edit := reviews.describe_edit(ask):
        text = f"{edit}\n\nThe answer, which is to that wording and not to yours:\n\n{text}"
    return Message(session_id=ask.session_id, kind="answer", text=text, subject=ask.summary, item_id=ask.id, **fields)


def overdue(ask: InboxItem) -> bool:
    return ask.created_at < clock.now() - limits.ASK_HOURS * clock.HOUR


def expire_overdue(batch: Batch, items: Iterable[InboxItem]) -> None:
    for item in items:
        if item.kind == "ask" and item.pending and overdue(item):
            reviews.expire(batch, item, f"nobody answered it in {limits.ASK_HOURS} hours")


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
                    reviews.expire(batch, item, "the session that it was for has been deleted")
