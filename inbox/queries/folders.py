"""Where a new session can start."""

from inbox import sources
from inbox.models import Project, Server
from inbox.queries import trees

# Worktrees come and go, so only those of the latest trees are suggested.
LATEST_TREES = 200


def servers() -> list[Server]:
    return list(Server.objects.filter(followed=True, kind__in=sources.kinds_with(sources.Starting)).order_by("id"))


def known(among: list[Server]) -> dict[str, set[int]]:
    """The folders in which these servers have had sessions, each with its servers' ids. The latest used come first."""
    latest = trees.roots().values_list("server_id", "checkout", "directory")[:LATEST_TREES]
    used = [(server_id, path) for server_id, *paths in latest for path in paths]
    used += Project.objects.order_by("path").values_list("server_id", "path")
    ids = {server.id for server in among}
    folders: dict[str, set[int]] = {}
    for server_id, path in used:
        if path and server_id in ids:
            folders.setdefault(path, set()).add(server_id)
    return folders
