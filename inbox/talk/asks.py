"""Makes the answer to an ask, and expires the asks and messages that can get none."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from inbox import clock, limits
from inbox.items import Ask, Kind, Review, State
from inbox.models import InboxItem, Message, Session
from inbox.store.batch import Batch, writing
from inbox.talk import reviews

DELETED = "the session that it was for has been deleted"
UNFOLLOWED = "the session that it was for is on a server that is no longer followed"


def reply(ask: InboxItem, text: str, **fields: Any) -> Message:
    # The edit goes in the text, so that the asker cannot take a bare "yes" as the answer to its own wording.
    if edit := reviews.describe_edit(ask):
        text = f"{edit}\n\nThe answer, which is to that wording and not to yours:\n\n{text}"
    return Message(
        session_id=ask.session_id, kind=Message.Kind.ANSWER, text=text, question=ask.summary, item_id=ask.id, **fields
    )


def overdue(ask: InboxItem) -> bool:
    return ask.created_at < clock.now() - limits.ASK_HOURS * clock.HOUR


def expire_overdue(batch: Batch, items: Iterable[InboxItem]) -> None:
    for item in items:
        if item.is_a(Ask) and item.pending and overdue(item):
            reviews.expire(batch, item, f"nobody answered it in {limits.ASK_HOURS} hours")


def open_items() -> list[InboxItem]:
    return list(InboxItem.objects.filter(state=State.PENDING, kind__in=(Kind.ASK, Kind.MESSAGE)))


def lost_targets(items: list[InboxItem]) -> dict[str, str]:
    """The ids of the items' target sessions that can no longer get a message, each with the reason."""
    targets = Session.objects.filter(id__in={item.content_as(Review).target_id for item in items})
    lost = targets.filter(Q(deleted=True) | Q(server__followed=False))
    return {id: DELETED if deleted else UNFOLLOWED for id, deleted in lost.values_list("id", "deleted")}


def expire_undeliverable(batch: Batch) -> None:
    items = batch.adopt_items(open_items())
    lost = lost_targets(items)
    for item in items:
        if item.pending and (why := lost.get(item.content_as(Review).target_id)):
            reviews.expire(batch, item, why)


def sweep() -> None:
    """Expires the items that have waited too long, or whose target is gone."""
    items = open_items()
    if lost_targets(items) or any(item.is_a(Ask) and overdue(item) for item in items):
        with writing() as batch:
            expire_overdue(batch, batch.adopt_items(open_items()))
            expire_undeliverable(batch)
