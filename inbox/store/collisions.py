"""Marks the files that two running trees have both changed."""

from collections import Counter, defaultdict
from collections.abc import Collection

from inbox.models import ChangedFile, Session
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having, upsert


def update(sessions: IdentityMap[Session], changed_root_ids: Collection[str], revision: int) -> None:
    """`changed_root_ids` are the trees whose files have changed, or which have started or ended."""
    running = Session.objects.filter(active=True, changed_files__gt=0).values_list("id", flat=True)
    root_ids = {*running, *changed_root_ids}
    sessions.load(root_ids)
    roots = {root.id: root for root in map(sessions.get, root_ids) if root}
    names = {root.id: root.name for root in roots.values() if root.active and root.changed_files}
    if len(names) < 2 and not any(root.colliding_files for root in roots.values()):
        return

    stored = ChangedFile.objects.filter(root_id__in=root_ids, gone=False)
    files = list(stored.values_list("id", "root_id", "location", "origin", "rivals"))
    changers = defaultdict(set)
    for _, root_id, location, origin, _ in files:
        if root_id in names:
            changers[location].add(root_id)
            changers[origin].add(root_id)

    corrections = {}
    counts: Counter[str] = Counter()
    for id, root_id, location, origin, stored_rivals in files:
        others = (changers[location] | changers[origin]) - {root_id} if root_id in names else set()
        rivals = [[other, names[other]] for other in sorted(others)]
        counts[root_id] += bool(rivals)
        if rivals != stored_rivals:
            corrections[id] = rivals

    if corrected := having(ChangedFile, "id", corrections):
        for file in corrected:
            file.rivals = corrections[file.id]
            file.revision = revision
        upsert(ChangedFile, corrected)
    for root_id in {*changed_root_ids, *(file.root_id for file in corrected)}:
        root = roots[root_id]
        root.colliding_files = counts[root_id]
        root.files_revision = revision
        sessions.save(root)
