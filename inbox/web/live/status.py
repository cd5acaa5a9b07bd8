"""What every page shows at its top, and the other parts that depend only on the site and its servers."""

from hashlib import blake2b

from inbox.models import InboxItem, Server, Site
from inbox.notifications import notices
from inbox.queries import inbox, trees
from inbox.store import health
from inbox.talk import policies as talk_policies
from inbox.web import options
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def update(frame: Frame, page: str, site: Site, listed: list[Server]) -> None:
    servers = [server for server in listed if server.followed]
    unfollowed = [server for server in listed if not server.followed]
    count = inbox.count()
    frame.notes["count"] = count
    frame.draw("count", "nav-count", "", macros("status").count, count)
    draw_problems(frame)
    frame.draw("health", "status", "", macros("status").health, servers)
    if page == "servers":
        frame.draw("server-list", "servers", "", macros("servers").server_list, servers, unfollowed)
    elif page == "settings":
        frame.draw("tools-switch", "tools", "", macros("agent_tools").switch, site.tools)
        draw_policies(frame)
    elif page == "overview":
        frame.draw("connection", "notice", "", macros("servers").connection, servers, unfollowed)


def draw_policies(frame: Frame) -> None:
    policies = talk_policies.by_project()
    for position, (project, name) in enumerate(options.for_projects(list(policies))):
        id = f"policies-{blake2b(project.encode(), digest_size=6).hexdigest()}"
        frame.draw(id, "policies", f"{position:06d}", macros("policies").project, project, name, policies[project])


def add_notices(frame: Frame, since: int, changed: list[InboxItem]) -> None:
    """Lists the new requests and the ended trees, for which a browser may show a notification."""
    new = [
        item
        for item in changed
        if item.created_revision > since and item.pending and not item.awaits_answer and not item.claimed
    ]
    sessions = trees.with_ancestors(item.session_id for item in new)
    found = [notices.waiting(item, sessions) for item in new]
    found += [notices.finished(root) for root in trees.announced_since(since)]
    if found:
        frame.notes["notices"] = found


def draw_problems(frame: Frame) -> None:
    """Reads no database, since the database may be the problem."""
    frame.draw("trouble", "status", "z", macros("status").trouble, sorted(set(health.problems.copy().values())))
