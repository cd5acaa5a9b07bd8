"""Keeps each tree's changed files, and the totals on its root, true to its sessions' edits."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter

from inbox.items import Kind, Permission, State
from inbox.models import ChangedFile, FileEdit, InboxItem, Server, Session
from inbox.store import collisions, edits, file_histories
from inbox.store.file_histories import Edit
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having, upsert

# All that a tree's files depend on, of each session. The root's id comes first.
circumstances = attrgetter(
    "root_id", "directory", "checkout", "project", "server_id", "created_at", "title", "has_edits", "reverted_calls"
)


def matters(session: Session) -> bool:
    return bool(session.has_edits or session.changed_files or session.reverted_calls)


class TreeFiles:
    def __init__(self, sessions: IdentityMap[Session], items: IdentityMap[InboxItem], revision: int) -> None:
        self._sessions = sessions
        self._items = items
        self._revision = revision
        self._new_edits: dict[str, FileEdit] = {}
        self._circumstances: dict[str, tuple] = {}
        self._was_active: dict[str, bool] = {}

    def note_loaded(self, session: Session) -> None:
        if matters(session):
            self._circumstances[session.id] = circumstances(session)
            self._was_active[session.id] = session.active

    def add(self, session: Session, edit: FileEdit) -> None:
        edit.revision = self._revision
        self._new_edits[edit.id] = edit
        session.has_edits = True
        self._sessions.save(session)

    def drop(self, session: Session) -> None:
        """Removes the session's edits."""
        if session.has_edits:
            FileEdit.objects.filter(session_id=session.id).delete()
            self._new_edits = {id: edit for id, edit in self._new_edits.items() if edit.session_id != session.id}
        session.has_edits = False
        session.reverted_calls = {}

    def update(self, server_of: Callable[[int], Server]) -> None:
        """Makes no query unless the batch has touched a tree's files."""
        outdated = self._store_edits()
        started_or_ended = set()
        for session in self._sessions.changed.values():
            before = self._circumstances.get(session.id)
            if before is None and not matters(session):
                continue
            if before != circumstances(session):
                outdated |= {session.root_id, before[0] if before else session.root_id}
            if session.changed_files and session.active != self._was_active.get(session.id):
                started_or_ended.add(session.id)
        if outdated:
            self._sum_up(outdated, server_of)
        if outdated or started_or_ended:
            collisions.update(self._sessions, outdated | started_or_ended, self._revision)
            self._redraw_edit_cards()
            # A batch may be flushed more than once.
            for session in self._sessions.changed.values():
                self.note_loaded(session)

    def _store_edits(self) -> set[str]:
        """Returns the ids of their trees."""
        new_edits = self._new_edits
        if not new_edits:
            return set()
        self._new_edits = {}
        edits.take_diffs_from_requests(new_edits.values(), self._items, self._sessions)
        edits.keep_better_stored(new_edits)
        upsert(FileEdit, new_edits.values())
        return {self._sessions.changed[edit.session_id].root_id for edit in new_edits.values()}

    def _sum_up(self, root_ids: set[str], server_of: Callable[[int], Server]) -> None:
        self._sessions.adopt(having(Session, "root_id", root_ids, "has_edits"))
        sessions = {session.id: session for session in self._sessions.loaded()}
        editor_ids = [id for id, session in sessions.items() if session.has_edits and session.root_id in root_ids]
        edits_by_tree = defaultdict(list)
        for edit in map(Edit._make, FileEdit.objects.filter(session_id__in=editor_ids).values_list(*Edit._fields)):
            edits_by_tree[sessions[edit.session_id].root_id].append(edit)

        stored = {file.id: file for file in having(ChangedFile, "root_id", root_ids, "NOT gone")}
        changed = []
        for root_id in root_ids:
            files = []
            for history in file_histories.follow(edits_by_tree[root_id], sessions, server_of):
                id = file_histories.file_id(root_id, history.place.location)
                file = stored.pop(id, None) or ChangedFile(id=id, root_id=root_id)
                columns = history.columns(sessions)
                if not columns.items() <= vars(file).items():
                    vars(file).update(columns)
                    changed.append(file)
                files.append(file)
            self._set_totals(sessions[root_id], files)
        for file in stored.values():
            file.gone = True
            changed.append(file)
        for file in changed:
            file.revision = self._revision
        upsert(ChangedFile, changed)

    def _set_totals(self, root: Session, files: list[ChangedFile]) -> None:
        root.changed_files = len(files)
        root.additions = sum(file.additions for file in files)
        root.deletions = sum(file.deletions for file in files)
        root.files_revision = self._revision
        self._sessions.save(root)

    def _redraw_edit_cards(self) -> None:
        """The card of an edit names the running trees that have changed its files."""
        for item in self._items.adopt(InboxItem.objects.filter(state=State.PENDING, kind=Kind.PERMISSION)):
            if item.pending and item.content_as(Permission).description.files:
                self._items.save(item)
