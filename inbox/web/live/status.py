"""What every page shows at its top: the count, and each server's health."""

from hashlib import blake2b

from inbox.models import InboxItem, Server, Site
from inbox.notifications import notices
from inbox.queries import inbox, trees
from inbox.store import health
from inbox.talk import policies as talk_policies
from inbox.web import options
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def put(frame: Frame, page: str, site: Site, servers: list[Server]) -> None:
    draw = macros("status")
    frame.notes["count"] = count = inbox.count()
    frame.draw("count", "nav-count", "", draw.count, count)
    trouble(frame)
    frame.draw("health", "status", "", draw.health, servers)
    if page == "servers":
        frame.draw("server-list", "servers", "", macros("servers").server_list, servers)
    elif page == "settings":
        frame.draw("tools-switch", "tools", "", macros("agent_tools").switch, site.tools)
        put_policies(frame)
    elif page == "overview":
        invited = not site.tools and any(server.up and server.takes_tools for server in servers)
        frame.draw("invitation", "after-trees", "z", macros("agent_tools").invitation, invited)
        frame.draw("connection", "notice", "", macros("servers").connection, servers)


def put_policies(frame: Frame) -> None:
    policies = talk_policies.by_project()
    for position, (project, name) in enumerate(options.for_projects(list(policies))):
        id = f"policies-{blake2b(project.encode(), digest_size=6).hexdigest()}"
        frame.draw(id, "policies", f"{position:06d}", macros("policies").project, project, name, policies[project])


def announce(frame: Frame, since: int, changed: list[InboxItem]) -> None:
    """What a browser may raise a notification for."""
    new = [
        item
        for item in changed
        if item.created_revision > since and item.pending and not item.awaits_answer and not item.claimed
    ]
    sessions = trees.with_ancestors(item.session_id for item in new)
    found = [notices.waiting(item, sessions) for item in new] + [
        notices.finished(r) for r in trees.announced_since(since)
    ]
    if found:
        frame.notes["notices"] = found


def trouble(frame: Frame) -> None:
    """Needs no database, which may be the trouble."""
    frame.draw("trouble", "status", "z", macros("status").trouble, sorted(set(health.problems.copy().values())))
