"""What a source may be able to do. It inherits a protocol only if it can really do all that the protocol names.

Callers ask with `Server.supports`, and call through `Server.require`. A method that reaches the server blocks, and
raises `SourceError` if it fails.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from inbox.calls import FileChange
from inbox.events import AnyEvent, SessionSeen, StampedEvent
from inbox.sources.interface import Ref, SourceError


class Snapshot(NamedTuple):
    """What is pending and running, as far as the server would say."""

    # Taken before the first call to the server.
    stamp: int
    events: list[AnyEvent]
    # The directories whose requests could not be listed. Every request of any other directory is in `events`.
    unlisted: set[str]
    # If there are any, something is missing, and the snapshot has to be taken again.
    failures: list[SourceError]


@runtime_checkable
class Snapshots(Protocol):
    """Lists its present state, so that we can catch up on the events that we missed."""

    def live(self, watched: Sequence[Ref], waiting: Sequence[Ref]) -> Snapshot:
        """What is pending and running now, and what became of the sessions that we think run or wait."""

    def sessions(self) -> Iterator[list[StampedEvent]]:
        """Every session, a page at a time, latest first."""

    def exists(self, session: Ref) -> bool: ...

    def is_pending(self, session: Ref, request: str) -> bool: ...


@runtime_checkable
class ContextLimits(Protocol):
    """Knows how many tokens each of its models can hold. Any other source may say so in a session's event."""

    def context_limits(self, directory: str) -> dict[str, int]:
        """By model. It may be empty where asking would make the server load the directory."""


@runtime_checkable
class Transcripts(Protocol):
    """Keeps each session's transcript, and lets us read it."""

    def transcript(self, session: Ref) -> Iterator[list[StampedEvent]]:
        """The session and its entries, a page at a time, latest first."""

    def entry_text(self, session: Ref, key: str) -> str:
        """The whole of a text or output, of which we may have stored only the ends."""


@runtime_checkable
class CheckoutDiffs(Protocol):
    def checkout_diff(self, directory: str) -> list[FileChange] | None:
        """All that is uncommitted under this directory, with paths from the checkout's top. None outside one."""


@runtime_checkable
class OutputChecks(Protocol):
    """Sends no event while a command prints, but can be asked."""

    def has_printed(self, session: Ref, since: int) -> bool:
        """Whether a command that began after `since` has printed more since we last asked."""


class Command(NamedTuple):
    """A call that runs a shell command."""

    key: str
    text: str
    called_at: int


@runtime_checkable
class LiveOutput(Protocol):
    """Can be asked what a running command has printed. Other sources report the call again as its text grows."""

    def output_so_far(self, session: Ref, command: Command) -> str:
        """Of a long output, only the start and the end. It is empty if the command has not begun."""


@runtime_checkable
class Messages(Protocol):
    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        """Keeps the session's agent and model. Repeating an id delivers nothing new."""

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        """Starts a run on a message that was delivered, but is still unread."""


@runtime_checkable
class Recalling(Protocol):
    def recall(self, session: Ref, id: str) -> bool:
        """Takes back a delivered message. Returns False if the session has read it already."""


@runtime_checkable
class Stopping(Protocol):
    def interrupt(self, session: Ref) -> None:
        """Ends the session's run."""


@runtime_checkable
class ToolBlocking(Protocol):
    """Both calls can be repeated."""

    def block_tools(self, session: Ref) -> None:
        """Makes each tool call of the session fail, until `unblock_tools`."""

    def unblock_tools(self, session: Ref) -> None: ...


@runtime_checkable
class BackgroundCommands(Protocol):
    """Has shell commands that outlive an interrupt, and can end them."""

    def sessions_with_commands(self, directory: str) -> set[str]: ...

    def end_commands(self, session: Ref) -> None: ...


class Choices(NamedTuple):
    agents: list[str]
    models: list[str]


@runtime_checkable
class Starting(Protocol):
    def folder(self, path: str) -> str:
        """The server's own spelling of an absolute path. Raises `Gone` if its machine has no such folder."""

    def choices(self, directory: str) -> Choices:
        """What a new session in this directory may be started with."""

    def create(self, directory: str, title: str, agent: str, model: str) -> SessionSeen: ...


@runtime_checkable
class Steering(Protocol):
    """Changes a session's agent and model along with a person's message."""

    def choices_for(self, session: Ref) -> Choices: ...

    def deliver_with(self, session: Ref, id: str, text: str, agent: str, model: str) -> None:
        """Delivers a prompt that wakes the session. An empty name keeps what it has. Repeating an id does nothing."""


@runtime_checkable
class Switching(Protocol):
    """Steers with a call of its own, so that a message which is withdrawn or fails would leave its switch behind."""

    def switch(self, session: Ref, agent: str, model: str) -> None:
        """An empty name keeps what the session has."""


@runtime_checkable
class Branches(Protocol):
    """Can be asked for a checkout's branch. Any other source may report it in `SessionSeen`."""

    def branches(self, directories: Collection[str]) -> dict[str, str]:
        """The branch, `DETACHED` or `NO_REPOSITORY` of directories in use. One that is not known yet is left out."""


class WaysBack(NamedTuple):
    """How a person takes up a session in the agent's own programs. Neither holds a password; either may be empty."""

    link: str
    # The words of a command, not yet quoted.
    command: list[str]
    # Where the command has to be run, if that matters.
    directory: str = ""


@runtime_checkable
class Reopening(Protocol):
    def ways_back(self, session: Ref, *, is_service: bool) -> WaysBack:
        """Makes no call. `is_service` says that the program finds this server by itself."""


@runtime_checkable
class Spawning(Protocol):
    def subagent_effect(self, session: Ref, agent: str) -> str:
        """What the session's own rules say of starting a subagent: "allow", "ask" or "deny"."""

    def spawn(self, parent: Ref, key: str, title: str) -> SessionSeen:
        """A child with its parent's directory, agent, model and rules. The same key gives the same child."""


class AlwaysReach(NamedTuple):
    """Completes the sentence "From now on, allow this in"."""

    # Shown in bold. Empty where each pattern is a phrase that says how far it reaches.
    where: str
    # Follows `where` directly, so it begins with its own punctuation.
    terms: str


@runtime_checkable
class Always(Protocol):
    """Takes "always" as the reply to a permission."""

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach: ...


@runtime_checkable
class Cascades(Protocol):
    """Settles several permissions on one reply.

    A denial also denies the session's other permissions, and Always also allows the pending ones that it covers.
    """

    def always_scope(self) -> Literal["session", "directory"]:
        """Whose pending permissions Always is applied to."""

    def pattern_covers(self, pattern: str, resource: str) -> bool: ...


class SavedRule(NamedTuple):
    id: str
    project: str
    action: str
    resource: str


@runtime_checkable
class SavedRules(Protocol):
    """Lists and revokes what Always has saved."""

    def saved_rules(self) -> list[SavedRule]: ...

    def revoke(self, saved: str) -> None: ...


@runtime_checkable
class ToolRegistration(Protocol):
    """Takes the agent tools while it runs. A kind whose source cannot may have a `ToolsPlugin` instead."""

    def offer_tools(self, url: str, secret: str, done: set[str]) -> bool:
        """Registers our tools wherever they are missing, noting that in `done`. Returns whether all are connected."""

    def withdraw_tools(self) -> None: ...
