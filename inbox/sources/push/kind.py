from inbox.sources.kind import Address, Kind
from inbox.sources.push.source import PushSource


class PushKind(Kind):
    """Any agent that holds a token, and calls our API."""

    key = "push"
    family = "push"
    label = "Agent"
    source_class = PushSource
    posts_events = True
    polls = True

    def source(self, address: Address) -> PushSource:
        return PushSource()
