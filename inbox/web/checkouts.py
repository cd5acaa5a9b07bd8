"""Where a session works, and the ways to take it up elsewhere, as a page words them."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from inbox import sources
from inbox.lib.checkouts import NO_REPOSITORY, branch_name
from inbox.models import Server, Session
from inbox.models.project import project_names
from inbox.models.session import project_name

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class WaysOut(NamedTuple):
    link: str = ""
    command: str = ""
    folder: str = ""


def branch(session: Session, in_full: bool) -> str:
    """That a folder is no repository is said only in full, since a row has better things to say."""
    return session.branch if in_full or session.branch != NO_REPOSITORY else ""


def is_on_branch(session: Session) -> bool:
    return bool(branch_name(session.branch))


@lru_cache(256)
def worktree(project: str, checkout: str) -> str:
    """The name of a worktree other than the project's own folder, which the project's name stands for."""
    # An agent that reports over HTTP may have only a name for its project.
    if not checkout or project in ("", checkout, project_name(checkout)):
        return ""
    return project_names([project, checkout])[checkout]


def ways_out(session: Session) -> WaysOut:
    server = session.server
    # An agent can name its folder, and a line break in it would run a command when it is pasted into a terminal.
    if not session.directory or CONTROL.search(session.directory):
        return WaysOut()
    if not server.supports(sources.Reopening):
        return WaysOut(folder=session.directory)
    is_service = server.origin == Server.Origin.SERVICE
    ways = server.require(sources.Reopening).ways_back(session.ref, is_service=is_service)
    change_directory = f"cd {shlex.quote(ways.directory)} && " if ways.directory else ""
    return WaysOut(ways.link, change_directory + shlex.join(ways.command), session.directory)
