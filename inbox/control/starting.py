"""Starts a new session with a person's first prompt."""

from pathlib import Path
from typing import NamedTuple

from inbox import clock, projection, sources
from inbox.control import prompts, steering
from inbox.lib import addresses, characters, paths, summaries
from inbox.models import Server, Session
from inbox.queries import folders
from inbox.refusals import NotFound, NotTaken, Refusal
from inbox.store.batch import writing
from inbox.store.lookups import existing_session

# What `events.Path` holds.
PATH_LENGTH = 1000


class Place(NamedTuple):
    server: Server
    folder: str
    choices: sources.Choices


def checked_path(typed: str) -> str:
    path = paths.typed_folder(typed)
    if not path:
        raise Refusal("Type the folder that the session should work in.")
    if len(path) > PATH_LENGTH:
        raise Refusal(f"A folder's path holds at most {PATH_LENGTH:,} characters.")
    if not paths.is_absolute(path) and not paths.contains("~", path):
        raise Refusal(f"{path} is not a whole path; write it from /, as on the agent's machine.")
    return path


def servers_to_choose_from(server_id: int | None) -> list[Server]:
    servers = [server for server in folders.servers() if server_id in (None, server.id)]
    if not servers:
        raise NotFound(
            "No server that can start a session is followed."
            if server_id is None
            else "There is no such server, or it cannot start a session."
        )
    return servers


def nearest_server(servers: list[Server], path: str) -> Server:
    """The only one, or the one that has had sessions nearest to this path."""
    if len(servers) > 1:
        known = folders.known(servers)
        if nearest := max((folder for folder in known if paths.contains(folder, path)), key=len, default=""):
            servers = [server for server in servers if server.id in known[nearest]]
    if len(servers) > 1:
        listed = ", ".join(f"{server.id} ({server.name})" for server in servers)
        raise Refusal(f"Several servers could have {path}; choose one as server: {listed}.")
    return servers[0]


def find_place(typed: str, server_id: int | None) -> Place:
    """Only the server knows its folders, and asking makes it load this one."""
    path = checked_path(typed)
    servers = servers_to_choose_from(server_id)
    if paths.contains("~", path):
        # We know only our own machine's home folder.
        servers = [server for server in servers if addresses.is_local(server.url)]
        if not servers:
            raise Refusal(f"Write {path} out in full, from /: another machine's home folder is not known here.")
        path = f"{Path.home()}{path[1:]}"
    server = nearest_server(servers, path)
    source = server.require(sources.Starting)
    try:
        folder = source.folder(path)
        return Place(server, folder, source.choices(folder))
    except sources.Gone:
        shown = characters.spell_out_hidden(path)
        raise NotFound(f"The folder {shown} does not exist on {server.name}, or cannot be opened there.") from None
    except sources.SourceError as error:
        raise NotTaken(str(error)) from None


def start(folder: str, server_id: int | None, text: str, by: str, agent: str = "", model: str = "") -> Session:
    prompts.check_text(text)
    server, folder, offered = find_place(folder, server_id)
    agent, model = steering.checked(offered, agent, model)
    title = summaries.line(text.strip().partition("\n")[0], 60)
    try:
        created = server.require(sources.Starting).create(folder, title, agent, model)
    except sources.SourceError as error:
        raise NotTaken(f"No session was started. {error}") from None
    with writing() as batch:
        projection.apply_in(batch, server, [(clock.stamp(), created)])
        session = existing_session(batch, created.session)
        prompts.queue(batch, session, text, by)
        return session
