"""What every source is. `capabilities.py` has what only some can do."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from inbox.events import Question, StampedEvent


class SourceError(Exception):
    """A call failed. Raised as itself when we cannot tell whether the server acted: after a time-out, a 5xx, or an
    answer that is cut off or is not the server's own. Nothing may be concluded from it."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class TryAgain(SourceError):
    """Nothing was done, and the same call may work later."""


class Unreachable(TryAgain):
    """No call gets through just now: there is no connection, or the password is refused."""


class Rejected(SourceError):
    """The server itself, in a complete answer, refused the call for good."""


class Gone(Rejected):
    """The server itself said that it has no such thing, or no longer."""


class Ref(NamedTuple):
    """A session, as a source needs it named."""

    id: str
    directory: str


@dataclass
class Decision:
    request: str
    kind: str
    action: str
    text: str = ""
    answers: list[list[str]] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


class Sink(Protocol):
    """Where a running source puts its events."""

    # How many events are best stored together.
    batch_size: int

    def opened(self) -> None:
        """Called once, when no later event will be missed. Only then is a snapshot taken."""

    async def put(self, events: Iterable[StampedEvent]) -> None:
        """Returns once they are stored. They are iterated on a thread, so a generator may do slow parsing."""

    def tools_needed(self) -> None:
        """The agent tools may have to be registered again."""

    def branch_changed(self) -> None:
        """Some checkout has switched, so a source that has `Branches` should be asked again."""

    def is_watched(self) -> bool:
        """Whether someone who may decide has a page with cards in view. It blocks, so call it on a thread."""


@runtime_checkable
class Source(Protocol):
    """One server of sessions: its own wording, and how it behaves.

    Each source gives us events and takes our replies. A `ConnectedSource` does both over a transport of its own. Any
    other leaves both to its agents, which call our API: see `Kind.posts_events` and `Kind.polls`.
    """

    # For sentences such as "Allowed by OpenCode".
    name: str
    # What else happens when a question is dismissed, or several permissions are denied at once. It ends a button's
    # label, as in "Dismiss, ending its turn".
    refusal_effect: str = ""
    # What the Rules page says of a source that has no `SavedRules`.
    unlisted_rules_note: str = ""

    # A fork begins with copies of its original's steps, which we tell by their being older than the fork.
    forks_copy_steps: bool = False
    # A fork's total includes the cost of those steps.
    forks_copy_cost: bool = False
    # Reading a transcript makes the server load the session's directory, which is slow and may run plugins.
    reading_loads_directory: bool = False
    # Nothing is ever undone in a transcript, so an entry that it no longer holds was only cleaned up.
    transcripts_only_grow: bool = False
    # A permission that no call waits for ends when its session's run does. Otherwise only the server can say.
    permissions_end_with_run: bool = True

    def how_to_continue(self, child_id: str) -> str:
        """What an agent must do to continue its subagent, as words that follow "Continue it:"."""
        return f'delegate to "{child_id}" again'


@runtime_checkable
class ConnectedSource(Source, Protocol):
    """A source that a worker runs, over whatever transport. All else that it does is optional."""

    async def run(self, sink: Sink) -> None:
        """Gives the sink its events until the connection is lost, and then raises `SourceError`."""

    def reply(self, session: Ref, decision: Decision) -> None:
        """Blocks until the server has taken the decision, or raises `SourceError`."""
