"""Stores what completed calls did to files."""

from collections.abc import Collection

from inbox import calls, clock, limits, sources
from inbox.items import Kind, Permission
from inbox.lib import paths, unified_diffs
from inbox.models import Entry, FileEdit, InboxItem, Server, Session
from inbox.store.identity_map import IdentityMap

# After this long, the checkout says little about what a call replaced.
COMPARABLE_FOR = clock.MINUTE


def edits_of(call: Entry, files: list[calls.FileChange], session: Session, server: Server) -> list[FileEdit]:
    directory = session.directory if paths.is_absolute(session.directory) else ""
    can_compare = server.supports(sources.CheckoutDiffs) and call.ended_at > clock.now() - COMPARABLE_FOR
    edits = []
    for place, file in enumerate(files):
        if not file.path:
            continue
        edit = FileEdit(
            id=f"{call.ref}#{place:05d}",
            session_id=session.id,
            call=call.key,
            ended_at=call.ended_at,
            order=call.order,
            path=paths.resolve(file.path, directory),
            moved_from=paths.resolve(file.moved_from, directory) if file.moved_from else "",
            change=file.change,
        )
        if file.diff:
            set_diff(edit, file.diff, FileEdit.Basis.BEFORE)
        elif file.content is not None:
            basis = FileEdit.Basis.BEFORE if file.change == "added" else FileEdit.Basis.NOTHING
            set_diff(edit, unified_diffs.of_new_file(file.content), basis)
            edit.awaits_comparison = can_compare and basis == FileEdit.Basis.NOTHING
        elif file.change != "moved":
            edit.basis = FileEdit.Basis.NOTHING
        edits.append(edit)
    return edits


def set_diff(edit: FileEdit, diff: str, basis: FileEdit.Basis) -> None:
    edit.basis = basis
    edit.awaits_comparison = False
    edit.is_binary = unified_diffs.is_binary(diff)
    edit.is_cut = len(diff) > limits.STORED_DIFF and not edit.is_binary
    edit.diff = "" if edit.is_binary else diff[: limits.STORED_DIFF]
    if edit.is_binary or basis == FileEdit.Basis.NOTHING:
        edit.additions = edit.deletions = 0
    else:
        edit.additions, edit.deletions = calls.FileChange(path=edit.path, diff=diff).line_counts


def take_diffs_from_requests(
    edits: Collection[FileEdit], items: IdentityMap[InboxItem], sessions: IdentityMap[Session]
) -> None:
    """A source may give the diff of an overwrite only when it asks for permission."""
    lacking = {(edit.session_id, edit.call, edit.path): edit for edit in edits if edit.basis == FileEdit.Basis.NOTHING}
    if not lacking:
        return
    keys = {call for _, call, _ in lacking}
    session_ids = {id for id, _, _ in lacking}
    items.adopt(InboxItem.objects.filter(session_id__in=session_ids, kind=Kind.PERMISSION, call__in=keys))
    for item in items.loaded():
        permission = item.content_if(Permission) if item.call in keys else None
        session = sessions.get(item.session_id)
        if not permission or not session:
            continue
        for file in permission.description.files:
            edit = lacking.get((session.id, item.call, paths.resolve(file.path, session.directory)))
            if edit and file.diff:
                set_diff(edit, file.diff, FileEdit.Basis.BEFORE)


def keep_better_stored(edits: dict[str, FileEdit], stored: list[FileEdit]) -> None:
    """A transcript that is loaded again lacks the diffs that we found elsewhere, and must not replace them."""
    for earlier in stored:
        if edits[earlier.id].basis == FileEdit.Basis.NOTHING and earlier.basis != FileEdit.Basis.NOTHING:
            del edits[earlier.id]
