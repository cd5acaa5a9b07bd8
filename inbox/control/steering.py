"""The agent and model that a person chooses for a session."""

from inbox import sources
from inbox.lib import summaries
from inbox.models import Session
from inbox.refusals import Conflict, NotTaken, Refusal

NAMES_LISTED = 20


def choices(session: Session) -> sources.Choices:
    """Asking may make the server load the session's directory, so ask only when a person wants to choose."""
    if not session.server.can_steer:
        raise Conflict("This session's agent and model cannot be chosen from here.")
    try:
        return session.server.require(sources.Steering).choices_for(session.ref)
    except sources.SourceError as error:
        raise NotTaken(f"The agents and models could not be listed. {error}") from None


def checked(offered: sources.Choices, agent: str, model: str) -> tuple[str, str]:
    """The names as the source spells them. A source may accept an unknown one, and fail only when the session runs."""
    return one_of(offered.agents, agent.strip(), "agent"), one_of(offered.models, model.strip(), "model")


def one_of(names: list[str], typed: str, what: str) -> str:
    if not typed or typed in names:
        return typed
    for name in names:
        if name.casefold() == typed.casefold():
            return name
    listed = ", ".join(names[:NAMES_LISTED])
    raise Refusal(f"There is no such {what} as “{summaries.line(typed, 80)}”; choose one of: {listed}.", what)
