"""Sessions, and the trees that they form."""

from collections.abc import Iterable

from django.db.models import QuerySet

from inbox.models import Session
from inbox.refusals import NotFound
from inbox.store.rows import having, where


def session(id: str) -> Session:
    found = Session.objects.select_related("server").filter(id=id).first()
    if found is None or found.deleted:
        raise NotFound("There is no such session." if found is None else "That session was deleted.")
    return found


def by_id(ids: Iterable[str]) -> dict[str, Session]:
    return {session.id: session for session in having(Session, "id", set(ids) - {""})}


def with_ancestors(ids: Iterable[str]) -> dict[str, Session]:
    found = by_id(ids)
    return found | by_id({id for session in found.values() for id in session.ancestor_ids} - found.keys())


def roots() -> QuerySet[Session]:
    return Session.objects.filter(parent_id="", known=True, deleted=False).order_by("-tree_updated_at")


def members(root_id: str) -> QuerySet[Session]:
    return Session.objects.filter(root_id=root_id, deleted=False).order_by("created_at", "id")


def finished_roots(count: int) -> list[Session]:
    return list(roots().filter(active=False, archived=False, archived_here=False)[:count])


def active(root_id: str = "") -> list[Session]:
    return where(Session, "active AND root_id = %s", root_id) if root_id else where(Session, "active")


def changed(since: int, root_id: str = "") -> list[Session]:
    # Filtered here, not in SQL, so that the database reads what changed and never the whole tree.
    rows = where(Session, "revision > %s", since)
    return [session for session in rows if not root_id or session.root_id == root_id]


def finished_children(parent_ids: Iterable[str], count: int) -> list[Session]:
    children = Session.objects.filter(parent_id__in=list(parent_ids), active=False, deleted=False)
    return list(children.order_by("-tree_updated_at")[:count])


def on_server(server_id: int, id: str) -> Session | None:
    return Session.objects.select_related("server").filter(id=id, server=server_id, known=True, deleted=False).first()


def announced_since(since: int) -> list[Session]:
    return where(Session, "finish_announced > %s AND finish_announced > 0", since)
