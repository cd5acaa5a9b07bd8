"""A tree's changed files, on their own page and in the pane beside a transcript."""

from inbox import limits
from inbox.models import ChangedFile, FileEdit, Session
from inbox.queries import changes, trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

# A page of changes comes with the diffs of its first files, up to these limits. The browser fetches the others.
INCLUDED_FILES = 3
INCLUDED_LINES = 150
ORDER_BYTES = 200


def update(frame: Frame, since: int, session: Session, changed: list[Session], *, on_own_page: bool) -> None:
    """`changed` are the tree's sessions that have changed since then, or its active ones for a fresh page."""
    members = {member.id: member for member in (session, *changed)}
    # There are several if a root has turned out to have a parent.
    outdated = [member.id for member in members.values() if member.files_revision > since]
    if since and not outdated and not (on_own_page and session.root_id in members):
        return
    root = members.get(session.root_id) or trees.by_id([session.root_id])[session.root_id]
    draw_totals(frame, root, on_own_page)
    files = changes.changed(outdated, since) if since else []
    if root.changed_files and (not since or set(outdated) - {root.id}):
        files += changes.first_of_tree(root.id, limits.LISTED_FILES)
    if since and files and root.changed_files + len(files) > limits.LISTED_FILES:
        files = keep_within_limit(frame, root, files)
    included = included_edits(files) if on_own_page and not since else {}
    for file in files:
        draw_file(frame, file, included.get(file.id))


def keep_within_limit(frame: Frame, root: Session, changed: list[ChangedFile]) -> list[ChangedFile]:
    """The files to draw. Each one that has changed may have pushed another past the limit, or let another in."""
    limit = limits.LISTED_FILES
    ids = changes.ids_of_tree(root.id, limit + len(changed))
    listed = set(ids[:limit])
    changed_ids = {file.id for file in changed}
    for id in changed_ids.union(ids) - listed:
        drop_file(frame, id)
    at_edge = set(ids[max(limit - len(changed), 0) : limit]) - changed_ids
    return [file for file in changed if file.id in listed] + changes.by_id(at_edge)


def draw_totals(frame: Frame, root: Session, on_own_page: bool) -> None:
    templates = macros("changes")
    if on_own_page:
        frame.draw("changes-heading", "changes-head", "", templates.heading, root, limits.LISTED_FILES)
    elif root.changed_files:
        frame.draw("changes-heading", "changes-head", "", templates.pane_heading, root, limits.LISTED_FILES)
        frame.draw("changes-totals", "changes-link", "", templates.totals_link, root)
    else:
        frame.drop += ["changes-heading", "changes-totals"]


def included_edits(files: list[ChangedFile]) -> dict[str, list[FileEdit]]:
    included = []
    lines = 0
    for file in files[:INCLUDED_FILES]:
        size = file.additions + file.deletions if file.is_counted else INCLUDED_LINES // 2
        if lines + size <= INCLUDED_LINES:
            lines += size
            included.append(file)
    return changes.edits(included)


def drop_file(frame: Frame, id: str) -> None:
    frame.drop += [f"listed-{id}", f"file-{id}"]


def draw_file(frame: Frame, file: ChangedFile, edits: list[FileEdit] | None) -> None:
    if file.gone:
        drop_file(frame, file.id)
        return
    templates = macros("changes")
    # Hex is safe in an attribute, and sorts as the path does.
    order = file.path.encode()[:ORDER_BYTES].hex()
    frame.draw(f"listed-{file.id}", "file-list", order, templates.listed_file, file)
    frame.draw(f"file-{file.id}", "file-diffs", order, templates.changed_file, file, edits)
