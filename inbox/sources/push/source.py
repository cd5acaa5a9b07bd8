"""An agent that calls our API: it posts its events, and polls for whatever is meant for it."""

from inbox.sources.capabilities import Always, AlwaysReach
from inbox.sources.interface import Source


class PushSource(Source, Always):
    """We never call such an agent, so there is no connection to run. `sync/agents.py` serves its calls."""

    name = "its agent"

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach:
        return AlwaysReach("this agent", ". The agent itself decides how far that reaches, and for how long.")
