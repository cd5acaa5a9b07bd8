from collections import Counter
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from inbox.models import InboxItem, Message, Session
from inbox.models.session import RUNNING
from inbox.refusals import NotFound
from inbox.sources.wildcards import matches


def items() -> QuerySet[InboxItem]:
    """An item with no kind is only the memory that a request we never saw has been settled."""
    return InboxItem.objects.exclude(kind="").order_by("created_at", "id")


def item(id: str) -> InboxItem:
    found = items().select_related("session", "server").filter(id=id).first()
    if found is None:
        raise NotFound("There is no such item.")
    return found


def pending(root_id: str = "") -> QuerySet[InboxItem]:
    found = items().filter(state="pending")
    return found.filter(session__root_id=root_id) if root_id else found


def changed(since: int) -> list[InboxItem]:
    return list(InboxItem.objects.filter(revision__gt=since).exclude(kind=""))


def drawn_with(changed: list[InboxItem]) -> list[InboxItem]:
    """The pending items whose cards may have changed: a card names its like, and its session's other requests."""
    found = InboxItem.objects.filter(state="pending")
    near = list(found.filter(session_id__in={item.session_id for item in changed}))
    likenesses = {item.likeness for item in (*changed, *near)} - {""}
    return list({item.id: item for item in (*near, *found.filter(likeness__in=likenesses))}.values())


def permissions_in(session_ids: Iterable[str]) -> Counter[str]:
    pending = InboxItem.objects.filter(state="pending", kind="permission", session_id__in=set(session_ids))
    return Counter(pending.values_list("session_id", flat=True))


def count() -> int:
    return InboxItem.objects.filter(state="pending", parked=False).count()


def also_settled(item: InboxItem, action: str) -> list[InboxItem]:
    """The other requests that OpenCode will settle along with this reply."""
    others = InboxItem.objects.filter(state="pending", kind="permission", server_id=item.server_id).exclude(id=item.id)
    if item.kind != "permission" or action.startswith("allow") or not item.server.source.cascades:
        return []
    if action != "always":
        return list(others.filter(session_id=item.session_id))
    session: Session = item.session
    reach = {"session__directory": session.directory} if item.server.source.saves_always else {"session": session}
    return [
        other
        for other in others.filter(**reach)
        if other.detail["action"] == item.detail["action"]
        and all(any(matches(p, resource) for p in item.detail["always"]) for resource in other.detail["resources"])
    ]


def unread() -> list[Message]:
    """Messages that lie with an idle session, which nothing will wake."""
    messages = Message.objects.filter(state="delivered", session__deleted=False)
    messages = messages.exclude(session__run__in=RUNNING)
    messages = messages.filter(Q(kind="answer", wake=False) | Q(woken=True))
    return list(messages.select_related("session").order_by("-created_at")[:20])
