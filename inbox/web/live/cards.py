from collections import Counter

from inbox.models import Server, Session
from inbox.queries import inbox, trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def update(frame: Frame, since: int, servers: dict[int, Server], within: Session | None) -> None:
    if since:
        changed = inbox.changed(since)
        frame.notes["settled"] = {f"item-{item.id}": item.outcome for item in changed if not item.pending}
        frame.drop += [f"parked-{item.id}" for item in changed if item.parked and not item.pending]
        # A button names the session's other requests, so their cards change together.
        items = inbox.pending_in(item.session_id for item in changed)
    else:
        items = list(inbox.pending(within.root_id if within else ""))
    sessions = trees.with_ancestors(item.session_id for item in items)
    permissions = Counter(item.session_id for item in items if item.kind == "permission")
    draw = macros("cards").card
    if within is None:
        frame.put("unread-list", "unread", "", macros("talk").unread(inbox.unread()))
    for item in items:
        asker, order = sessions[item.session_id], f"{item.created_at:014d}{item.id}"
        if within and within.id not in (asker.id, *asker.ancestor_ids):
            continue
        if item.parked:
            frame.notes.setdefault("settled", {})[f"item-{item.id}"] = "Allowed, and on its way."
            frame.put(f"parked-{item.id}", "asks", order, macros("talk").open_ask(item, asker))
        else:
            server = servers[item.server_id]
            path = [sessions[id] for id in (*asker.ancestor_ids, asker.id)]
            html = draw(item, path, server, (permissions[asker.id] - 1) * server.source.cascades)
            frame.put(f"item-{item.id}", "cards", order, html)
