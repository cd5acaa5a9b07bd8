"""Session trees. Where a row stands depends on that row alone, so an update reads only what changed."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from hashlib import blake2b

from inbox.models import Session
from inbox.queries import trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

FOLDED = 100
END_OF_TIME = 10**14


def update_overview(frame: Frame, since: int, finished: int) -> None:
    changed = trees.changed(since) if since else trees.active()
    roots = [session for session in changed if not session.parent_id]
    shown = [root for root in roots if root.active and root.known]
    if not since or any(root.listing_revision > since for root in roots):
        latest = trees.finished_roots(finished + 1)
        shown += latest[:finished]
        frame.notes["finished"] = [f"node-{root.id}" for root in latest[:finished]]
        frame.draw("older-trees", "after-trees", "", macros("rows").older, finished, len(latest) > finished)
    draw = macros("rows")
    for root in shown:
        project = blake2b(root.project.encode(), digest_size=6).hexdigest()
        order = root.project_name.casefold().encode().hex()[:40] + project
        frame.draw(f"project-{project}", "trees", order, draw.project, root, f"roots-{project}")
        order = f"{not root.active:d}{END_OF_TIME - (root.created_at if root.active else root.tree_updated_at):015d}"
        frame.draw(
            f"node-{root.id}", f"roots-{project}", order + root.id, draw.node, root, "", False, instead=undrawn(root)
        )
    frame.drop += [f"node-{root.id}" for root in roots if f"node-{root.id}" not in frame.parts]
    put(frame, (session for session in changed if session.parent_id))


def update_tree(frame: Frame, since: int, current: Session, changed: list[Session]) -> None:
    """The folds on the way to the current session stand open."""
    way = [*current.ancestor_ids, current.id]
    if not since or current.listing_revision > since:
        changed = [*changed, *trees.by_id(way).values()]
    if not since:
        changed += trees.finished_children(way, FOLDED)
    put(frame, changed, current.id, way)


def put(frame: Frame, sessions: Iterable[Session], current: str = "", opened: Collection[str] = ()) -> None:
    draw = macros("rows").node
    for session in sorted(sessions, key=lambda session: len(session.path)):
        if session.deleted:
            frame.drop.append(f"node-{session.id}")
            continue
        slot = f"{'under' if session.active else 'done'}-{session.parent_id}" if session.parent_id else "tree"
        frame.draw(
            f"node-{session.id}",
            slot,
            f"{session.created_at:014d}{session.id}",
            draw,
            session,
            current,
            session.id in opened,
            instead=undrawn(session),
        )


def undrawn(session: Session) -> Callable[[bool], str]:
    return partial(macros("fallbacks").row, session)
