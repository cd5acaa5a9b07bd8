"""What waits for a person: inbox items, and messages that nobody will read."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import QuerySet

from inbox.items import Kind, Permission, State
from inbox.models import InboxItem, Message
from inbox.models.session_bases.run import RUNNING
from inbox.queries import trees
from inbox.refusals import NotFound
from inbox.store import rows
from inbox.store.rows import having, where

PENDING = "state = 'pending'"


def items() -> QuerySet[InboxItem]:
    return InboxItem.objects.exclude(kind=Kind.UNSEEN_REQUEST).order_by("created_at", "id")


def item(id: str) -> InboxItem:
    found = items().select_related("session", "server").filter(id=id).first()
    if found is None:
        raise NotFound("There is no such item.")
    return found


def pending(root_id: str = "") -> QuerySet[InboxItem]:
    found = items().filter(state=State.PENDING)
    return found.filter(session__root_id=root_id) if root_id else found


def changed(since: int) -> list[InboxItem]:
    return where(InboxItem, "revision > %s AND kind <> %s", since, Kind.UNSEEN_REQUEST.value)


def drawn_with(changed: list[InboxItem]) -> list[InboxItem]:
    """The pending items whose cards may have changed too: a card mentions equal requests, and its session's others."""
    same_session = having(InboxItem, "session_id", {item.session_id for item in changed}, PENDING)
    fingerprints = {item.fingerprint for item in (*changed, *same_session)} - {""}
    same_request = having(InboxItem, "fingerprint", fingerprints, PENDING)
    return list({item.id: item for item in (*same_session, *same_request)}.values())


def permissions_in(session_ids: Iterable[str]) -> Counter[str]:
    pending = having(InboxItem, "session_id", set(session_ids), PENDING)
    return Counter(item.session_id for item in pending if item.is_a(Permission))


def count() -> int:
    return rows.count(InboxItem, f"{PENDING} AND NOT awaits_answer")


def count_in(state: str) -> int:
    """`kind__gt` makes this a range of the index `item_count`, which is counted twice as fast as with `exclude`."""
    return InboxItem.objects.filter(state=state, kind__gt=Kind.UNSEEN_REQUEST).count()


def unread() -> list[Message]:
    """Messages that were delivered to an idle session, which nothing will wake to read them."""
    idle = (
        f"SELECT 1 FROM inbox_session s WHERE s.id = session_id AND NOT s.deleted AND s.run NOT IN {RUNNING}"
        " AND (SELECT followed FROM inbox_server WHERE id = s.server_id)"
    )
    # A note about the outcome of an agent's own ask, message or spawn (it has an `item_id`) never wakes that agent.
    stranded = f"state = 'delivered' AND (wake_attempted OR item_id <> '' AND NOT wake) AND EXISTS ({idle})"
    messages = where(Message, f"{stranded} ORDER BY created_at DESC LIMIT 20")
    recipients = trees.by_id(message.session_id for message in messages)
    for message in messages:
        message.session = recipients[message.session_id]
    return messages
