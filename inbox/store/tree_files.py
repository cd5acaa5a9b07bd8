"""Keeps each tree's changed files, and the totals on its root, true to its sessions' edits."""

from collections.abc import Callable
from operator import attrgetter

from inbox.items import Kind, State
from inbox.models import FileEdit, InboxItem, Server, Session
from inbox.store import collisions, edits
from inbox.store.file_histories import places_asked
from inbox.store.file_sums import FileSums
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having, upsert

# With more than this many, collisions are looked for among all files, since a query cannot name them all.
MOST_LOCATIONS = 2000
# All that a tree's files depend on, of each session. The root's id comes first.
circumstances = attrgetter(
    "root_id", "directory", "checkout", "project", "server_id", "created_at", "title", "has_edits", "reverted_calls"
)
# What decides where an edit falls in its tree's histories.
position = attrgetter("path", "moved_from", "ended_at", "order")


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
        outdated = set()
        started_or_ended = set()
        for session in self._sessions.changed.values():
            before = self._circumstances.get(session.id)
            if before is None and session.reverted_calls:
                outdated.add(session.root_id)
            elif before is not None and before != circumstances(session):
                outdated |= {session.root_id, before[0]}
            if session.changed_files and session.active != self._was_active.get(session.id):
                started_or_ended.add(session.id)
        new_edits, displaced = self._store_edits()
        outdated |= set(map(self._root_id_of, displaced))
        added = [edit for edit in new_edits if self._root_id_of(edit) not in outdated]
        root_ids = outdated | started_or_ended | set(map(self._root_id_of, added))
        if root_ids:
            sums = FileSums(self._sessions, server_of, self._revision)
            sums.sum_again(outdated)
            touched = sums.add(added)
            locations = None if outdated or started_or_ended or len(touched) > MOST_LOCATIONS else touched
            collisions.update(self._sessions, root_ids, locations, self._revision)
            self._redraw_edit_cards(locations, server_of)
            # A batch may be flushed more than once.
            for session in self._sessions.changed.values():
                self.note_loaded(session)

    def _root_id_of(self, edit: FileEdit) -> str:
        return self._sessions.changed[edit.session_id].root_id

    def _store_edits(self) -> tuple[list[FileEdit], list[FileEdit]]:
        """Returns them, and those of them that were stored before with another path or time."""
        new_edits = self._new_edits
        if not new_edits:
            return [], []
        self._new_edits = {}
        edits.take_diffs_from_requests(new_edits.values(), self._items, self._sessions)
        stored = having(FileEdit, "id", new_edits)
        displaced = [edit for edit in stored if position(edit) != position(new_edits[edit.id])]
        edits.keep_better_stored(new_edits, stored)
        upsert(FileEdit, new_edits.values())
        return list(new_edits.values()), displaced

    def _redraw_edit_cards(self, locations: set[str] | None, server_of: Callable[[int], Server]) -> None:
        """The card of an edit names the running trees that have changed its files. None stands for every location."""
        for item in self._items.adopt(InboxItem.objects.filter(state=State.PENDING, kind=Kind.PERMISSION)):
            session = self._sessions.get(item.session_id)
            places = places_asked(item, session, server_of(item.server_id)) if session and item.pending else []
            if any(locations is None or place.location in locations for place in places):
                self._items.save(item)
