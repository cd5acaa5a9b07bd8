"""The overview: its counts, and its trees in three groups. Its filters and folds only hide rows, in trees.css."""

from inbox.models import Server, Session
from inbox.queries import overview, site, trees
from inbox.web.live import rows
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

END_OF_TIME = 10**14


def update(frame: Frame, since: int, finished: int, loaded_servers: list[Server]) -> None:
    changed = trees.changed(since) if since else trees.active()
    roots = [session for session in changed if not session.parent_id]
    shown = [root for root in roots if root.active and root.known]
    if not since or roots:
        counts = overview.active_counts()
        draw_count(frame, "waiting", counts.waiting)
        draw_count(frame, "working", counts.working)
    if not since or any(root.listing_revision > since for root in roots):
        shown += list_ended(frame, finished)
    # Only a row with a reply box reads its server.
    site.attach_servers([root for root in shown if root.your_turn], loaded_servers)
    requests = overview.oldest_requests([each.id for each in changed if each.state == Session.State.WAITING])
    for root in shown:
        draw_root(frame, root, requests.get(root.id, ""))
    frame.drop += [f"node-{root.id}" for root in roots if f"node-{root.id}" not in frame.parts]
    rows.draw_rows(frame, (session for session in changed if session.parent_id), requests=requests)


def list_ended(frame: Frame, most: int) -> list[Session]:
    """Returns the trees that ended last, and the latest of those whose turn it is. Draws what depends on that list."""
    latest = trees.finished_roots(most + 1)
    turns = overview.your_turn(most + 1)
    turn_count = overview.your_turn_count() if len(turns) > most else len(turns)
    listed = {root.id: root for root in latest[:most] + turns[:most]}
    frame.notes["finished"] = [f"node-{id}" for id in listed]
    draw_count(frame, "turn", turn_count)
    draw_count(frame, "failed", sum(root.state == Session.State.FAILED for root in listed.values()))
    frame.draw("older-trees", "after-trees", "", macros("overview").older, most, len(latest) > most)
    return list(listed.values())


def draw_count(frame: Frame, name: str, number: int) -> None:
    frame.draw(f"number-{name}", f"count-{name}", "", macros("overview").count, name, number)


def draw_root(frame: Frame, root: Session, request: str) -> None:
    if root.active:
        # By when it was created, so that a tree keeps its place while it works.
        slot = "roots-active"
        order = f"{root.tree_state != Session.State.WAITING:d}{END_OF_TIME - root.created_at:015d}{root.id}"
    else:
        slot = "roots-turn" if root.your_turn else "roots-ended"
        order = f"{END_OF_TIME - root.tree_updated_at:015d}{root.id}"
    draw = macros("trees").node
    frame.draw(f"node-{root.id}", slot, order, draw, root, "", False, request, fallback=rows.fallback_for(root))
