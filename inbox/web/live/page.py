"""Which parts each page has. `since` is a revision; 0 asks for everything."""

from typing import NamedTuple

from inbox.queries import inbox, site, trees
from inbox.web.live import cards, changes, overview, rows, status, transcript, usage
from inbox.web.live.frames import Frame

FINISHED_TREES = 20
# A lane is a stream of frames, with the topics of change that wake it. Cards have a lane of their own, so that no flood
# of rows can hold one up.
LANES = {"inbox": ("items", "site"), "trees": ("sessions",)}


class Page(NamedTuple):
    name: str
    session_id: str = ""
    finished: int = 0
    item_id: str = ""

    @property
    def lanes(self) -> list[str]:
        return list(LANES) if self.name in ("overview", "session", "changes") else ["inbox"]

    def fresh(self) -> Frame:
        return self.since(0, *self.lanes)

    def since(self, since: int, *lanes: str) -> Frame:
        # Read first: a row that is newer than this is sent again next time, and none is missed.
        current = site.current()
        frame = Frame(current.revision)
        session = trees.by_id([self.session_id]).get(self.session_id)
        servers = site.listed_servers() if "inbox" in lanes else []
        if "inbox" in lanes:
            for server in servers:
                if session and server.id == session.server_id:
                    session.server = server  # saves a query when the heading is drawn
            status.update(frame, self.name, current, servers)
            changed_items = inbox.changed(since) if since else None
            if changed_items is not None:
                status.add_notices(frame, since, changed_items)
            if self.name in ("overview", "inbox") or (session and self.name == "session"):
                cards.update(frame, changed_items, servers, session)
            elif self.name == "item":
                cards.update_one(frame, self.item_id)
        if "trees" in lanes and self.name == "overview":
            overview.update(frame, since, self.finished, servers)
            usage.update_today(frame, since)
        elif "trees" in lanes and session:
            changed = trees.changed(since, session.root_id) if since else trees.active(session.root_id)
            if self.name == "session":
                rows.update_tree(frame, since, session, changed)
                transcript.update(frame, since, session, changed)
                usage.update_budget(frame, since, session, changed)
            changes.update(frame, since, session, changed, on_own_page=self.name == "changes")
        return frame
