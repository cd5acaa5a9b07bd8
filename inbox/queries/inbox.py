from collections import Counter
from collections.abc import Iterable

from django.db.models import QuerySet

from inbox import sources
from inbox.items import Action, Kind, Permission, State
from inbox.models import InboxItem, Message, Session
from inbox.models.session_bases.run import RUNNING
from inbox.queries import trees
from inbox.refusals import NotFound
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
    """The pending items whose cards may have changed: a card names its like, and its session's other requests."""
    near = having(InboxItem, "session_id", {item.session_id for item in changed}, PENDING)
    fingerprints = {item.fingerprint for item in (*changed, *near)} - {""}
    return list({item.id: item for item in (*near, *having(InboxItem, "fingerprint", fingerprints, PENDING))}.values())


def permissions_in(session_ids: Iterable[str]) -> Counter[str]:
    pending = having(InboxItem, "session_id", set(session_ids), PENDING)
    return Counter(item.session_id for item in pending if item.is_a(Permission))


def count() -> int:
    return InboxItem.objects.filter(state=State.PENDING, awaits_answer=False).count()


def count_in(state: str) -> int:
    """As a range of a narrow index, which is counted twice as fast as the list's own."""
    return InboxItem.objects.filter(state=state, kind__gt=Kind.UNSEEN_REQUEST).count()


def also_settled(item: InboxItem, action: Action) -> list[InboxItem]:
    """The other requests that the source will settle along with this reply."""
    others = InboxItem.objects.filter(state=State.PENDING, kind=Kind.PERMISSION, server_id=item.server_id).exclude(
        id=item.id
    )
    allows_only_this = action == Action.ALLOW or action.creates_grant
    if not item.is_a(Permission) or allows_only_this or not item.server.supports(sources.Cascades):
        return []
    if action != Action.ALWAYS:
        return list(others.filter(session_id=item.session_id))
    session: Session = item.session
    source = item.server.require(sources.Cascades)
    reach = {"session__directory": session.directory} if source.always_scope() == "directory" else {"session": session}
    saved = item.content_as(Permission)
    return [other for other in others.filter(**reach) if is_covered(source, other.content_as(Permission), saved)]


def is_covered(source: sources.Cascades, request: Permission, saved: Permission) -> bool:
    """Whether choosing Always for `saved` also allows `request`."""
    matched = (
        any(source.pattern_covers(pattern, resource) for pattern in saved.always) for resource in request.resources
    )
    return request.action == saved.action and all(matched)


def unread() -> list[Message]:
    """Messages that lie with an idle session, which nothing will wake."""
    idle = (
        f"SELECT 1 FROM inbox_session s WHERE s.id = session_id AND NOT s.deleted AND s.run NOT IN {RUNNING}"
        " AND (SELECT followed FROM inbox_server WHERE id = s.server_id)"
    )
    # What became of an agent's own ask, message or spawn does not wake it.
    stranded = f"state = 'delivered' AND (wake_attempted OR item_id <> '' AND NOT wake) AND EXISTS ({idle})"
    messages = where(Message, f"{stranded} ORDER BY created_at DESC LIMIT 20")
    readers = trees.by_id(message.session_id for message in messages)
    for message in messages:
        message.session = readers[message.session_id]
    return messages
