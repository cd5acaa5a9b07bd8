"""A session's entries, and the messages that were sent to it."""

from collections.abc import Collection, Iterable

from django.db.models import Count, Q, QuerySet, Sum

from inbox import sources
from inbox.models import ChildBinding, Entry, FileEdit, Message, Session
from inbox.models.message import OPEN
from inbox.refusals import NotFound
from inbox.store.rows import having, where

LARGE_FIELDS = ("input", "description", "diff")


def lines(session_id: str) -> QuerySet[Entry]:
    """The session's entries, without the large fields that are shown only when an entry is opened."""
    entries = Entry.objects.filter(session_id=session_id).exclude(kind=Entry.Kind.TITLE)
    return entries.select_related("binding").defer(*LARGE_FIELDS)


def latest(session_id: str, count: int, before: tuple[int, int] | None = None) -> list[Entry]:
    """`before` is an entry's order and id. Many entries may share one order."""
    entries = lines(session_id)
    if before:
        order, id = before
        entries = entries.filter(order__lte=order).exclude(order=order, id__gte=id)
    return list(entries.order_by("-order", "-id")[:count])


def changed(session_id: str, since: int, count: int) -> list[Entry]:
    """Some of `lines`, in raw SQL, since every update of a session's page asks."""
    condition = "session_id = %s AND revision > %s AND kind <> %s LIMIT %s"
    entries = where(Entry, condition, session_id, since, Entry.Kind.TITLE.value, count, defer=LARGE_FIELDS)
    refs = [entry.ref for entry in entries if entry.kind == Entry.Kind.CALL]
    bindings = {binding.call_id: binding for binding in having(ChildBinding, "call_id", refs)}
    for entry in entries:
        Entry.binding.related.set_cached_value(entry, bindings.get(entry.ref))
    return entries


def delegations(session_id: str, child_ids: Collection[str]) -> list[Entry]:
    """The session's calls that are bound to these children."""
    if not child_ids:
        return []
    bindings = ChildBinding.objects.filter(parent_id=session_id, child_id__in=set(child_ids))
    with_calls = bindings.select_related("call").defer("call__input", "call__description", "call__diff")
    return [binding.call for binding in with_calls]


def line_counts(session: Session, entries: Iterable[Entry]) -> dict[str, tuple[int, int]]:
    """The lines that each call added and removed, by its key. One that overwrote unknown text is left out."""
    keys = [entry.key for entry in entries if entry.kind == Entry.Kind.CALL and entry.status == Entry.Status.COMPLETED]
    if not keys or not session.has_edits:
        return {}
    by_call = FileEdit.objects.filter(session=session, call__in=keys).values("call")
    sums = by_call.annotate(
        added=Sum("additions"), removed=Sum("deletions"), inexact=Count("id", filter=~Q(basis=FileEdit.Basis.BEFORE))
    )
    return {row["call"]: (row["added"], row["removed"]) for row in sums if not row["inexact"]}


def entry(id: int) -> Entry:
    found = Entry.objects.select_related("session__server", "binding").filter(id=id).first()
    if found is None:
        raise NotFound("There is no such entry.")
    return found


def calls(session_id: str) -> QuerySet[Entry]:
    entries = Entry.objects.filter(session_id=session_id, kind=Entry.Kind.CALL)
    return entries.select_related("binding").order_by("order", "id")


def unseen_messages(session_id: str) -> list[Message]:
    return list(Message.objects.filter(session_id=session_id, state__in=(*OPEN, Message.State.FAILED)))


def changed_messages(session_id: str, since: int) -> list[Message]:
    return where(Message, "session_id = %s AND revision > %s", session_id, since)


def messages(session_id: str) -> QuerySet[Message]:
    return Message.objects.filter(session_id=session_id).exclude(kind=Message.Kind.SPAWN).order_by("created_at", "id")


def messages_by_id(ids: Iterable[str]) -> dict[str, Message]:
    return {message.id: message for message in having(Message, "id", set(ids))}


def message(id: str) -> Message:
    return Message.objects.get(id=id)


def has_unseen(session_id: str) -> bool:
    """Whether a message is ready for the session's next step. For an agent that polls, queued is enough."""
    awaits_poll = Q(state=Message.State.QUEUED, session__server__kind__in=sources.POLLING_KINDS)
    ready = Q(state=Message.State.DELIVERED) | awaits_poll
    return Message.objects.filter(ready, session_id=session_id).exists()
