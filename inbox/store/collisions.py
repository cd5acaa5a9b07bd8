"""Marks the files that two running trees have both changed."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from inbox.models import ChangedFile, Session
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having, upsert


class File(NamedTuple):
    """The columns of a `ChangedFile` that collisions depend on."""

    id: str
    root_id: str
    location: str
    origin: str
    edited_at: int
    rivals: list[list[str]]


def is_current(edited_at: int, root: Session, other: Session) -> bool:
    """An edit from a tree's earlier run matters only to a tree that has been running since before that edit."""
    return edited_at > root.rested_at or edited_at >= other.active_since


def at_any(locations: Collection[str]) -> Q:
    return Q(location__in=locations) | Q(origin__in=locations)


def update(
    sessions: IdentityMap[Session], changed_root_ids: Collection[str], locations: Collection[str] | None, revision: int
) -> None:
    """`changed_root_ids` are the trees whose files have changed, or which have started or ended.

    `locations` has those of the files that changed, or is None if any file may be affected.
    """
    running_ids = Session.objects.filter(active=True, changed_files__gt=0).values_list("id", flat=True)
    root_ids = {*running_ids, *changed_root_ids}
    sessions.load(root_ids)
    roots = {root.id: root for root in map(sessions.get, root_ids) if root}
    running = {root.id: root for root in roots.values() if root.active and root.changed_files}
    if len(running) < 2 and not any(root.colliding_files for root in roots.values()):
        return

    stored = ChangedFile.objects.filter(root_id__in=root_ids, gone=False)
    files = read(stored if locations is None else stored.filter(at_any(locations)))
    # A moved file has two locations, and may have rivals at the one that has not changed.
    further = set() if locations is None else set(by_location(files)).difference(locations)
    neighbours = by_location(files + read(stored.filter(at_any(further))))
    corrections = {}
    for file in files:
        rivals = rivals_of(file, neighbours[file.location] + neighbours[file.origin], running)
        if rivals != file.rivals:
            corrections[file.id] = rivals

    if corrected := having(ChangedFile, "id", corrections):
        for row in corrected:
            row.rivals = corrections[row.id]
            row.revision = revision
        upsert(ChangedFile, corrected)
    # A file that has gone may have been a collision.
    recounted = {row.root_id for row in corrected} | {id for id in changed_root_ids if roots[id].colliding_files}
    colliding = ChangedFile.objects.filter(root_id__in=recounted, gone=False).exclude(rivals=[])
    counts = dict(colliding.values_list("root_id").annotate(Count("id")))
    for root_id in recounted:
        root = roots[root_id]
        root.colliding_files = counts.get(root_id, 0)
        root.files_revision = revision
        sessions.save(root)


def read(files: QuerySet[ChangedFile]) -> list[File]:
    return list(map(File._make, files.values_list(*File._fields)))


def by_location(files: list[File]) -> dict[str, list[File]]:
    found = defaultdict(list)
    for file in files:
        for location in {file.location, file.origin}:
            found[location].append(file)
    return found


def rivals_of(file: File, neighbours: list[File], running: dict[str, Session]) -> list[list[str]]:
    root = running.get(file.root_id)
    names = {}
    for neighbour in neighbours:
        other = running.get(neighbour.root_id)
        if not root or not other or other is root:
            continue
        if is_current(file.edited_at, root, other) and is_current(neighbour.edited_at, other, root):
            names[other.id] = other.name
    return [[id, name] for id, name in sorted(names.items())]
