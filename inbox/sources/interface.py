"""What the rest of Sessionsite may ask of a server."""

from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from inbox.events import AnyEvent, Question, SessionSeen, StampedEvent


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
    id: str
    directory: str


class Choices(NamedTuple):
    agents: list[str]
    models: list[str]


class SavedRule(NamedTuple):
    id: str
    project: str
    action: str
    resource: str


@dataclass
class Decision:
    request: str
    kind: str
    action: str
    text: str = ""
    answers: list[list[str]] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


class Snapshot(NamedTuple):
    """What is pending and running, as far as the server would say."""

    # From before the first call.
    stamp: int
    events: list[AnyEvent]
    # The directories whose requests could not be listed. No other has a request that is not in `events`.
    unlisted: set[str]
    # If there are any, something is missing, and the snapshot has to be taken again.
    failures: list[SourceError]


class Source(Protocol):
    """Everything but `stream` blocks, and raises `SourceError`."""

    forks_copy_cost: bool
    # Whether reading a transcript starts its directory's instance.
    reading_boots: bool
    # Whether a refusal that gives a reason lets the agent go on, even with other requests pending.
    goes_on_after_refusal: bool
    # Whether Always lasts for the project, or only for the directory until the server restarts.
    saves_always: bool
    # Whether a permission that no call waits for ends when its session's run does. If not, only the server can say.
    permissions_end_with_run: bool
    # Whether one reply can settle other requests too.
    cascades: bool
    # Whether `block_tools` does anything.
    blocks_tools: bool
    # Whether `offer_tools` does anything; if not, the tools come by a plugin.
    registers_tools: bool
    # Set when a directory has been loaded or unloaded, and so may need the tools again.
    directories_changed: bool

    def stream(self) -> AsyncGenerator[str, None]:
        """Raw events. The first comes as soon as the stream is open."""

    def translator(self) -> Callable[[str], list[AnyEvent]]:
        """Reads the raw events of one stream, in order."""

    def live(self, watched: Sequence[Ref], waiting: Sequence[Ref]) -> Snapshot:
        """What is pending and running now, and what became of the sessions that we think run or wait."""

    def sessions(self) -> Iterator[list[StampedEvent]]:
        """Every session, a page at a time, latest first."""

    def transcript(self, session: Ref) -> Iterator[list[StampedEvent]]:
        """The session and its entries, a page at a time, latest first."""

    def exists(self, session: Ref) -> bool: ...

    def entry_text(self, session: Ref, key: str) -> str:
        """The whole of a text or output, of which we may have stored only the ends."""

    def has_printed(self, session: Ref, since: int) -> bool:
        """Whether a command that began since then has printed more, if the stream does not tell of that."""

    def is_pending(self, session: Ref, request: str) -> bool: ...

    def reply(self, session: Ref, decision: Decision) -> None: ...

    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        """Keeps the session's agent and model. Repeating an id delivers nothing new."""

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        """Starts a run on a message that was delivered, but lies unread."""

    def interrupt(self, session: Ref) -> None: ...

    def block_tools(self, session: Ref) -> None:
        """Makes each tool call of the session fail, until `unblock_tools`. Both can be repeated."""

    def unblock_tools(self, session: Ref) -> None: ...

    def sessions_with_commands(self, directory: str) -> set[str]:
        """Those that have a shell command running there. Asked only of a source that blocks tools."""

    def end_commands(self, session: Ref) -> None: ...

    def subagent_effect(self, session: Ref, agent: str) -> str:
        """What the session's own rules say of starting a subagent: "allow", "ask" or "deny"."""

    def spawn(self, parent: Ref, key: str, title: str) -> SessionSeen:
        """A child with its parent's directory, agent, model and rules. The same key gives the same child."""

    def offer_tools(self, url: str, secret: str, done: set[str]) -> bool:
        """Registers our tools wherever they are missing, noting that in `done`. Says whether all are connected."""

    def withdraw_tools(self) -> None: ...

    def choices(self, directory: str) -> Choices:
        """What a new session there may be started with."""

    def create(self, directory: str, title: str, agent: str, model: str) -> SessionSeen: ...

    def recall(self, session: Ref, id: str) -> bool:
        """Takes back a delivered message. Says whether that was in time."""

    def saved_rules(self) -> list[SavedRule]:
        """What Always has saved."""

    def revoke(self, saved: str) -> None: ...
