"""Session trees. A row's slot and order depend on that row alone, so an update reads only what changed."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from hashlib import blake2b

from inbox.models import Server, Session
from inbox.queries import site, trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

MOST_FINISHED_CHILDREN = 100
END_OF_TIME = 10**14


def update_overview(frame: Frame, since: int, finished: int, loaded_servers: list[Server]) -> None:
    changed = trees.changed(since) if since else trees.active()
    roots = [session for session in changed if not session.parent_id]
    shown = [root for root in roots if root.active and root.known]
    if not since or any(root.listing_revision > since for root in roots):
        latest = trees.finished_roots(finished + 1)
        shown += latest[:finished]
        frame.notes["finished"] = [f"node-{root.id}" for root in latest[:finished]]
        frame.draw("older-trees", "after-trees", "", macros("trees").older, finished, len(latest) > finished)
    # Only a row with a reply box reads its server.
    site.attach_servers([root for root in shown if root.your_turn], loaded_servers)
    for root in shown:
        draw_root(frame, root)
    frame.drop += [f"node-{root.id}" for root in roots if f"node-{root.id}" not in frame.parts]
    draw_rows(frame, (session for session in changed if session.parent_id))


def draw_root(frame: Frame, root: Session) -> None:
    """Draws a tree's first row, and the heading of its project."""
    templates = macros("trees")
    digest = blake2b(root.project.encode(), digest_size=6).hexdigest()
    slot = f"roots-{digest}"
    # The sort key goes into an HTML attribute unescaped. Hex is safe there, and sorts as the name does.
    project_order = root.project_name.casefold().encode().hex()[:40] + digest
    frame.draw(f"project-{digest}", "trees", project_order, templates.project, root, slot)
    # Active trees come first, and within each group the latest.
    time = root.created_at if root.active else root.tree_updated_at
    order = f"{not root.active:d}{END_OF_TIME - time:015d}{root.id}"
    frame.draw(f"node-{root.id}", slot, order, templates.node, root, "", False, fallback=fallback_for(root))


def update_tree(frame: Frame, since: int, current: Session, changed: list[Session]) -> None:
    """Updates the tree on a session's page. The lists of finished subagents that lead to `current` are open."""
    path_ids = [*current.ancestor_ids, current.id]
    if not since or current.listing_revision > since:
        changed = [*changed, *trees.by_id(path_ids).values()]
    if not since:
        changed += trees.finished_children(path_ids, MOST_FINISHED_CHILDREN)
    draw_rows(frame, changed, current.id, path_ids)


def draw_rows(frame: Frame, sessions: Iterable[Session], current: str = "", opened: Collection[str] = ()) -> None:
    draw = macros("trees").node
    # Parents first, since they hold their children's slots.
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
            fallback=fallback_for(session),
        )


def fallback_for(session: Session) -> Callable[[bool], str]:
    return partial(macros("fallbacks").row, session)
