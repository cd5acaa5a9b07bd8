"""What every page shows at its top: the count, and each server's health."""

from inbox.models import Server, Site
from inbox.queries import inbox
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def put(frame: Frame, page: str, site: Site, servers: list[Server]) -> None:
    draw = macros("status")
    frame.notes["count"] = count = inbox.count()
    frame.put("count", "nav-count", "", draw.count(count))
    frame.put("health", "status", "", draw.health(servers))
    if page == "servers":
        frame.put("server-list", "servers", "", draw.server_list(servers))
    elif page == "settings":
        frame.put("tools-switch", "tools", "", macros("talk").switch(site.tools))
    elif page == "overview":
        invited = not site.tools and any(server.up and not server.is_agent for server in servers)
        frame.put("invitation", "after-trees", "z", macros("talk").invitation(invited))
        frame.put("connection", "notice", "", draw.connection(servers))
