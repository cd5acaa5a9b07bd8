"""An agent that reports over HTTP. It fetches whatever is meant for it, so there is nothing to send."""

from collections.abc import Iterator

from inbox.events import StampedEvent
from inbox.sources.capabilities import Always, AlwaysReach
from inbox.sources.interface import Gone, Ref, Rejected, Source


class PushSource(Source, Always):
    """The part of `Source` that actions use. No worker follows an agent, so it needs no more."""

    name = "its agent"
    goes_on_after_refusal = True
    saves_always = False
    cascades = False
    blocks_tools = False

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach:
        return AlwaysReach("this agent", ". The agent itself decides how far that reaches, and for how long.")

    def transcript(self, session: Ref) -> Iterator[list[StampedEvent]]:
        return iter(())

    def entry_text(self, session: Ref, key: str) -> str:
        raise Gone("Only the agent that reported it has the rest.")

    def has_printed(self, session: Ref, since: int) -> bool:
        """It reports its own output."""
        return False

    def interrupt(self, session: Ref) -> None:
        """It learns of the stop mark from its next report or poll."""

    def recall(self, session: Ref, id: str) -> bool:
        """What it has fetched, it has."""
        return False

    def subagent_effect(self, session: Ref, agent: str) -> str:
        raise Rejected("Sessionsite cannot run your agents; start the child yourself, and report it with its parent.")
