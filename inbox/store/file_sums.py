"""Sums a tree's edits into its changed files, and those into the totals on its root."""

from collections import defaultdict
from collections.abc import Callable, Collection
from operator import attrgetter

from django.db.models import QuerySet

from inbox.models import ChangedFile, FileEdit, Server, Session
from inbox.store.file_histories import Edit, continues, file_id, follow, is_copied, is_reverted, place_of
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having, upsert

# SQLite limits the parameters of a statement.
READ_AT_ONCE = 10_000
summed_columns = attrgetter(*Edit._fields)


class FileSums:
    def __init__(self, sessions: IdentityMap[Session], server_of: Callable[[int], Server], revision: int) -> None:
        self._sessions = sessions
        self._server_of = server_of
        self._revision = revision

    def sum_again(self, root_ids: Collection[str]) -> None:
        """From all the edits of these trees."""
        if not root_ids:
            return
        self._sessions.adopt(having(Session, "root_id", root_ids, "has_edits"))
        members = [session for session in self._sessions.loaded() if session.root_id in root_ids]
        edits = read(FileEdit.objects.filter(session_id__in=[member.id for member in members if member.has_edits]))
        self._replace(root_ids, having(ChangedFile, "root_id", root_ids, "NOT gone"), edits)

    def add(self, new_edits: list[FileEdit]) -> set[str]:
        """Sums only the files that these stored edits can have changed. Returns their locations."""
        if not new_edits:
            return set()
        edits = [Edit._make(summed_columns(edit)) for edit in new_edits]
        sessions = self._with_sessions_of(edits)
        file_ids = [self._file_id(sessions[edit.session_id], edit.path) for edit in edits]
        stored = {file.id: file for file in having(ChangedFile, "id", set(file_ids), "NOT gone")}
        # The trees in which adding is not enough.
        reread = set()
        for edit, id in zip(edits, file_ids, strict=True):
            session = sessions[edit.session_id]
            server = self._server_of(session.server_id)
            is_left_out = is_copied(edit, session, server) or is_reverted(edit, session, sessions)
            if is_left_out or not continues(edit, stored.get(id)):
                reread.add(session.root_id)
        locations = self._add_to_files(
            [file for file in stored.values() if file.root_id not in reread],
            [edit for edit in edits if sessions[edit.session_id].root_id not in reread],
        )
        return locations | self._sum_files_of([edit for edit in edits if sessions[edit.session_id].root_id in reread])

    def _add_to_files(self, files: list[ChangedFile], edits: list[Edit]) -> set[str]:
        """The usual case, in a time that does not depend on how often the files were edited before."""
        if not edits:
            return set()
        self._sessions.load(id for file in files for id in file.session_ids)
        return self._replace({file.root_id for file in files}, files, edits, continued=True)

    def _sum_files_of(self, new_edits: list[Edit]) -> set[str]:
        """From all the edits of those files.

        A file that an edit changed is still at the edit's path, unless a later edit has moved it. So the paths of the
        edits from then on lead to every such file, even if the edit has arrived late.
        """
        if not new_edits:
            return set()
        new_editor_ids = {edit.session_id for edit in new_edits}
        root_ids = {self._sessions.changed[id].root_id for id in new_editor_ids}
        earlier_editor_ids = Session.objects.filter(root_id__in=root_ids, has_edits=True).values_list("id", flat=True)
        since = min(edit.ended_at for edit in new_edits)
        editor_ids = new_editor_ids.union(earlier_editor_ids)
        edits = read(FileEdit.objects.filter(session_id__in=editor_ids, ended_at__gte=since))
        sessions = self._with_sessions_of(edits)
        file_ids = set()
        for edit in edits:
            for path in filter(None, (edit.path, edit.moved_from)):
                file_ids.add(self._file_id(sessions[edit.session_id], path))
        stored = having(ChangedFile, "id", file_ids, "NOT gone")
        earlier_ids = list({id for file in stored for id in file.edit_ids} - {edit.id for edit in edits})
        for start in range(0, len(earlier_ids), READ_AT_ONCE):
            edits += read(FileEdit.objects.filter(id__in=earlier_ids[start : start + READ_AT_ONCE]))
        return self._replace(root_ids, stored, edits)

    def _file_id(self, session: Session, path: str) -> str:
        return file_id(session.root_id, place_of(path, session, self._server_of(session.server_id)).location)

    def _with_sessions_of(self, edits: list[Edit]) -> dict[str, Session]:
        self._sessions.load(edit.session_id for edit in edits)
        return {session.id: session for session in self._sessions.loaded()}

    def _replace(
        self, root_ids: Collection[str], stored: list[ChangedFile], edits: list[Edit], continued: bool = False
    ) -> set[str]:
        """Puts the sums of the edits in place of the stored files. Returns the locations of both.

        If the files are `continued`, their own sums stand for their earlier edits.
        """
        sessions = self._with_sessions_of(edits)
        edits_by_tree = defaultdict(list)
        for edit in edits:
            edits_by_tree[sessions[edit.session_id].root_id].append(edit)
        locations = set()
        for file in stored:
            add_to_totals(sessions[file.root_id], file, -1)
            locations |= {file.location, file.origin}

        left_over = {file.id: file for file in stored}
        changed = []
        for root_id in root_ids:
            root = sessions[root_id]
            earlier = [file for file in stored if file.root_id == root_id] if continued else []
            for history in follow(edits_by_tree[root_id], sessions, self._server_of, earlier):
                id = file_id(root_id, history.place.location)
                file = left_over.pop(id) if id in left_over else ChangedFile(id=id, root_id=root_id)
                columns = history.columns(sessions)
                if not columns.items() <= vars(file).items():
                    vars(file).update(columns)
                    changed.append(file)
                add_to_totals(root, file, 1)
                locations |= {file.location, file.origin}
            root.files_revision = self._revision
            self._sessions.save(root)
        for file in left_over.values():
            file.gone = True
            changed.append(file)
        for file in changed:
            file.revision = self._revision
        upsert(ChangedFile, changed)
        return locations


def read(edits: QuerySet[FileEdit]) -> list[Edit]:
    return list(map(Edit._make, edits.values_list(*Edit._fields)))


def add_to_totals(root: Session, file: ChangedFile, sign: int) -> None:
    root.changed_files += sign
    root.additions += sign * file.additions
    root.deletions += sign * file.deletions
