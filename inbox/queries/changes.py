"""The files that trees have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from inbox.models import ChangedFile, FileEdit, InboxItem, Session
from inbox.queries import trees
from inbox.refusals import NotFound
from inbox.store.collisions import at_any, is_current
from inbox.store.file_histories import places_asked
from inbox.store.rows import having, where


class Collision(NamedTuple):
    """Another running tree has changed a file that a request would change."""

    path: str
    file_id: str
    root: Session


def of_tree(root_id: str) -> QuerySet[ChangedFile]:
    return ChangedFile.objects.filter(root_id=root_id, gone=False).order_by("path", "id")


def first_of_tree(root_id: str, count: int) -> list[ChangedFile]:
    return where(ChangedFile, "root_id = %s AND NOT gone ORDER BY path, id LIMIT %s", root_id, count)


def ids_of_tree(root_id: str, count: int) -> list[str]:
    return list(of_tree(root_id).values_list("id", flat=True)[:count])


def by_id(ids: Collection[str]) -> list[ChangedFile]:
    return having(ChangedFile, "id", ids)


def changed(root_ids: Collection[str], since: int) -> list[ChangedFile]:
    return having(ChangedFile, "root_id", root_ids, f"revision > {since:d}")


def file(id: str) -> ChangedFile:
    found = ChangedFile.objects.filter(id=id, gone=False).first()
    if found is None:
        raise NotFound("That file is no longer among the tree's changes.")
    return found


def edits(files: Collection[ChangedFile]) -> dict[str, list[FileEdit]]:
    """Each file's edits, oldest first, by the file's id."""
    found = {edit.id: edit for edit in having(FileEdit, "id", [id for file in files for id in file.edit_ids])}
    return {file.id: [found[id] for id in file.edit_ids if id in found] for file in files}


def collisions(items: Iterable[InboxItem], sessions: dict[str, Session]) -> dict[str, list[Collision]]:
    """By item id. The items need their servers, and `sessions` the ones that ask, with their ancestors."""
    wanted = defaultdict(list)
    for item in items:
        for place in places_asked(item, sessions[item.session_id], item.server):
            wanted[place.location].append((item, place.path))
    if not wanted:
        return {}
    running = Session.objects.filter(active=True, changed_files__gt=0).values("id")
    files = list(ChangedFile.objects.filter(at_any(wanted), root_id__in=running, gone=False).order_by("path", "id"))
    roots = trees.by_id(file.root_id for file in files)
    found: dict[str, list[Collision]] = defaultdict(list)
    for file in files:
        for location in dict.fromkeys((file.location, file.origin)):
            for item, path in wanted.get(location, ()):
                collision = Collision(path, file.id, roots[file.root_id])
                asking = sessions[sessions[item.session_id].root_id]
                is_rival = asking.id != file.root_id and is_current(file.edited_at, collision.root, asking)
                if is_rival and collision not in found[item.id]:
                    found[item.id].append(collision)
    return found
