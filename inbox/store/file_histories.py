"""Follows each file through a tree's edits, from where it began to how it was left."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple

from inbox.items import Permission
from inbox.lib import paths
from inbox.models import ChangedFile, FileEdit, InboxItem, Server, Session
from inbox.models.session_bases.edits import RevertedCall


class Edit(NamedTuple):
    """The columns of a `FileEdit` that are summed. These sort by when they took effect."""

    ended_at: int
    order: int
    id: str
    session_id: str
    call: str
    path: str
    moved_from: str
    change: str
    additions: int
    deletions: int
    basis: str
    is_binary: bool
    revision: int


class Place(NamedTuple):
    """Where a file is, as `ChangedFile` stores it."""

    location: str
    path: str


def place_of(path: str, session: Session, server: Server) -> Place:
    resolved = paths.resolve(path, session.directory or session.checkout or session.project)
    return Place(f"{server.machine} {resolved}", paths.within(resolved, top_folder(session)))


def places_asked(item: InboxItem, session: Session, server: Server) -> list[Place]:
    """Those of the files that the item asks to change."""
    permission = item.content_if(Permission)
    files = permission.description.files if permission else []
    return [place_of(path, session, server) for file in files for path in (file.path, file.moved_from) if path]


def top_folder(session: Session) -> str:
    """Its checkout, or else the nearest thing that its source has named."""
    is_in_project = session.project and session.directory.startswith(f"{session.project}/")
    return session.checkout or (session.project if is_in_project else session.directory) or session.project


NO_EDITS = ChangedFile()


@dataclass
class History:
    first_place: Place
    place: Place
    existed_before: bool
    exists: bool = True
    edits: list[Edit] = field(default_factory=list)
    # The sum of the edits before `edits`, if those were not read again.
    earlier: ChangedFile | None = None

    @classmethod
    def resumed(cls, file: ChangedFile) -> "History":
        """Only for a file that exists. The row of a deleted one does not say whether the tree had added it."""
        first_place = Place(file.origin, file.moved_from)
        return cls(first_place, Place(file.location, file.path), file.change != "added", earlier=file)

    @property
    def change(self) -> str:
        if not self.exists:
            return "deleted"
        if not self.existed_before:
            return "added"
        return "modified" if self.place.location == self.first_place.location else "moved"

    @property
    def counted_edits(self) -> list[Edit]:
        """A diff against the last commit already holds the edits before it."""
        restarts = [index for index, edit in enumerate(self.edits) if edit.basis == FileEdit.Basis.COMMIT]
        return self.edits[max(restarts, default=0) :]

    def columns(self, sessions: dict[str, Session]) -> dict[str, Any]:
        counted = self.counted_edits
        was_moved = self.existed_before and self.place.location != self.first_place.location
        earlier = self.earlier or NO_EDITS
        editor_ids = dict.fromkeys([*earlier.session_ids, *(edit.session_id for edit in self.edits)])
        return {
            "location": self.place.location,
            "origin": self.first_place.location,
            "path": self.place.path,
            "moved_from": self.first_place.path if was_moved else "",
            "change": self.change,
            "additions": earlier.additions + sum(edit.additions for edit in counted),
            "deletions": earlier.deletions + sum(edit.deletions for edit in counted),
            "is_counted": earlier.is_counted and all(edit.basis != FileEdit.Basis.NOTHING for edit in counted),
            "is_binary": self.edits[-1].is_binary,
            "edit_ids": earlier.edit_ids + [edit.id for edit in self.edits],
            "edits_revision": max(edit.revision for edit in self.edits),
            "edited_at": self.edits[-1].ended_at,
            "editors": [[id, sessions[id].name] for id in editor_ids],
            "gone": False,
        }


def file_id(root_id: str, location: str) -> str:
    return blake2b(f"{root_id} {location}".encode(), digest_size=12).hexdigest()


def continues(edit: Edit, file: ChangedFile | None) -> bool:
    """Whether the edit only adds to the sum that is stored for its path, so that no earlier edit need be read."""
    if file is None or file.change == "deleted" or edit.ended_at <= file.edited_at:
        return False
    return not edit.moved_from and edit.basis != FileEdit.Basis.COMMIT


def follow(
    edits: Iterable[Edit],
    sessions: dict[str, Session],
    server_of: Callable[[int], Server],
    continued: Iterable[ChangedFile] = (),
) -> list[History]:
    """`sessions` must hold each edit's session, and its ancestors, and the editors of the `continued` files."""
    histories = {file.location: History.resumed(file) for file in continued}
    for edit in sorted(edits):
        session = sessions[edit.session_id]
        server = server_of(session.server_id)
        if is_copied(edit, session, server) or is_reverted(edit, session, sessions):
            continue
        place = place_of(edit.path, session, server)
        source = place_of(edit.moved_from, session, server) if edit.moved_from else place
        history = histories.pop(source.location, None) or History(source, source, edit.change != "added")
        if replaced := histories.get(place.location):
            # A move onto a file that the tree had changed too.
            history.edits = sorted(history.edits + replaced.edits)
        history.place = place
        history.exists = edit.change != "deleted"
        history.edits.append(edit)
        histories[place.location] = history
    return list(histories.values())


def is_copied(edit: Edit, session: Session, server: Server) -> bool:
    """Whether a fork copied the call from its original. An agent that posts events may date its calls as it likes."""
    return edit.ended_at < session.created_at and not session.parent_id and not server.posts_events


def is_reverted(edit: Edit, session: Session, sessions: dict[str, Session]) -> bool:
    if edit.call in session.reverted_calls:
        return True
    ancestor_ids = session.ancestor_ids
    for parent_id, child_id in zip(ancestor_ids, [*ancestor_ids, session.id][1:], strict=True):
        for stored in sessions[parent_id].reverted_calls.values():
            call = RevertedCall(*stored)
            if call.child_id == child_id and call.began_at <= edit.ended_at <= call.ended_at:
                return True
    return False
