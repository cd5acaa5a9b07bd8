"""What every page shows at its top: the count, and each server's health."""

from inbox.models import Server
from inbox.queries import inbox
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def put(frame: Frame, page: str, servers: list[Server]) -> None:
    draw = macros("status")
    frame.notes["count"] = count = inbox.count()
    frame.put("count", "nav-count", "", draw.count(count))
    frame.put("health", "status", "", draw.health(servers))
    if page == "servers":
        frame.put("server-list", "servers", "", draw.server_list(servers))
    elif page == "overview":
        frame.put("connection", "notice", "", draw.connection(servers))
