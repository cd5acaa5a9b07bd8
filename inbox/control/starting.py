"""Starts a new session with a person's first prompt."""

from inbox import clock, projection, sources
from inbox.control import prompts
from inbox.lib import summaries
from inbox.models import Server, Session
from inbox.queries import trees
from inbox.refusals import NotFound, NotTaken, Refusal
from inbox.store.batch import writing
from inbox.store.lookups import existing_session


def server_of(project: str, server_id: int | None) -> Server:
    found = [server for server, path in trees.places() if path == project and server_id in (None, server.id)]
    if not found:
        raise NotFound("No server that we follow has a session in that project.")
    if len(found) > 1:
        raise Refusal(f"Several servers have that project; pass one as server: {', '.join(str(s.id) for s in found)}.")
    return found[0]


def choices(project: str, server_id: int | None) -> sources.Choices:
    try:
        return server_of(project, server_id).require(sources.Starting).choices(project)
    except sources.SourceError as error:
        raise NotTaken(str(error)) from None


def start(project: str, server_id: int | None, text: str, by: str, agent: str = "", model: str = "") -> Session:
    project = project.strip().rstrip("/") or "/"
    prompts.check_text(text)
    server = server_of(project, server_id)
    offered = choices(project, server_id)
    # A source may accept an unknown name, and fail only when the session runs.
    agent = one_of(offered.agents, agent, "agent")
    model = one_of(offered.models, model, "model")
    title = summaries.line(text.strip().partition("\n")[0], 60)
    try:
        created = server.require(sources.Starting).create(project, title, agent, model)
    except sources.SourceError as error:
        raise NotTaken(f"No session was started. {error}") from None
    with writing() as batch:
        projection.apply_in(batch, server, [(clock.stamp(), created)])
        session = existing_session(batch, created.session)
        prompts.queue(batch, session, text, by)
        return session


def one_of(names: list[str], typed: str, what: str) -> str:
    found = [name for name in names if name.casefold() == typed.strip().casefold()]
    if typed.strip() and not found:
        raise Refusal(f"That project has no such {what}; choose one of: {', '.join(names[:20])}.")
    return found[0] if found else ""
