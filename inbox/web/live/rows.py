"""Session trees. A row's slot and order depend on that row alone, so an update reads only what changed."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from inbox.models import Session
from inbox.queries import trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

MOST_FINISHED_CHILDREN = 100


def update_tree(frame: Frame, since: int, current: Session, changed: list[Session]) -> None:
    """Updates the tree on a session's page. The lists of finished subagents that lead to `current` are open."""
    path_ids = [*current.ancestor_ids, current.id]
    if not since or current.listing_revision > since:
        changed = [*changed, *trees.by_id(path_ids).values()]
    if not since:
        changed += trees.finished_children(path_ids, MOST_FINISHED_CHILDREN)
    draw_rows(frame, changed, current.id, path_ids)


def draw_rows(
    frame: Frame,
    sessions: Iterable[Session],
    current: str = "",
    opened: Collection[str] = (),
    requests: Mapping[str, str] = {},
) -> None:
    """`requests` says what the waiting sessions ask for, by their ids."""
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
            requests.get(session.id, ""),
            fallback=fallback_for(session),
        )


def fallback_for(session: Session) -> Callable[[bool], str]:
    return partial(macros("fallbacks").row, session)
