"""A kind of agent program: all that we know of it before, or apart from, any one of its servers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from inbox.calls import FileChange
from inbox.lib import addresses
from inbox.sources.interface import Source


class Address(NamedTuple):
    url: str
    password: str
    username: str


class Candidate(NamedTuple):
    """A place where discovery may find a server."""

    url: str
    password: str = ""
    # A service is one server, even when it comes back at another address.
    is_service: bool = False


class Flag(NamedTuple):
    """An option of `sessionsite serve` that names a server, and the settings that hold its credentials."""

    name: str
    password_setting: str = ""
    username_setting: str = ""


class StartHint(NamedTuple):
    """How a person starts a server that discovery will find."""

    commands: tuple[str, ...]
    note: str = ""


class GuardedFiles(NamedTuple):
    """What the program takes commands from, so that no grant may let an agent edit it."""

    # In lower case.
    file_names: frozenset[str] = frozenset()
    folder_names: frozenset[str] = frozenset()
    # The names of our settings that hold such a folder, which may have been moved anywhere.
    folder_settings: frozenset[str] = frozenset()
    # Path endings where it keeps checkouts among its own data. Those are not guarded.
    worktree_folders: frozenset[str] = frozenset()


class UnknownCaller(Exception):
    """A call of an agent tool did not name its session. The message completes "Tell the user"."""


class ToolsPlugin(Protocol):
    """One file that gives the agent tools to all of a kind's servers on this machine, each with its own secret."""

    # Where a person saves the file on another machine.
    REMOTE_PATH: str

    def path(self) -> Path: ...

    def secret_key(self, url: str) -> str:
        """The key by which the server at this address finds its secret in the file."""

    def text(self, url: str, secrets: dict[str, str]) -> str: ...

    def remote_text(self, url: str, secret: str) -> str:
        """The file for one server on another machine."""

    def current(self) -> str:
        """What the file holds now."""

    def secrets(self) -> dict[str, str]: ...

    def write(self, url: str, secrets: dict[str, str]) -> bool:
        """Returns whether the file changed."""

    def remove(self) -> bool:
        """Returns whether there was a file of ours."""


class Connector(Protocol):
    """What we add to a program's own folder, when a person asks, so that its sessions can be answered from here."""

    def is_connected(self, folder: Path) -> bool: ...

    def effect(self, folder: Path) -> str:
        """Sentences that say what connecting writes, and what it changes."""

    def connect(self, folder: Path) -> None:
        """Raises `SourceError` if that cannot be done. So does `disconnect`, and both can be repeated."""

    def disconnect(self, folder: Path) -> None: ...


class Kind(ABC):
    # Stored in `Server.kind`.
    key: str
    # What the API calls a session's `source`. All versions of a program share it.
    family: str
    # For people, with the major version if there are several.
    label: str
    source_class: type[Source]

    # Its agents post their events to our API with a token. Silence means that they are down, and a refused event is
    # answered with the reason.
    posts_events = False
    # Its agents poll our API for decisions, messages and stops, so storing one is all that it takes to send it.
    polls = False

    guarded = GuardedFiles()
    connector: Connector | None = None
    tools_plugin: ToolsPlugin | None = None
    # How its agents get the agent tools, for the Settings page.
    tools_note = ""
    # What its models must know of its own subagent tool. It joins the instructions of the agent tools.
    subagent_advice = ""

    @abstractmethod
    def source(self, address: Address) -> Source:
        """Makes no call yet."""

    def files_of_stored_call(
        self, tool: str, arguments: dict[str, Any], files: list[FileChange], output: str
    ) -> list[FileChange]:
        """What a completed call changed, from what version 0.1.0 stored of it. `files` are those of its diff."""
        return files

    def tool_caller(self, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> str:
        """The id of the session that made an MCP call. It must never be one that the model could choose."""
        raise UnknownCaller("that this agent cannot use the tools over MCP")


class FollowedKind(Kind):
    """A kind that we find and follow, rather than wait to be called by."""

    flag: Flag
    # What the flag takes, for `--help`.
    flag_value: str
    start_hint: StartHint
    # What `doctor` says when no server is followed.
    missing_advice: str

    @abstractmethod
    def url_of(self, typed: str) -> str:
        """The stored form of what a person gave the flag. Raises `ValueError` with the reason."""

    @abstractmethod
    def candidates(self) -> list[Candidate]: ...


class FolderKind(FollowedKind):
    """A kind that has no server. We follow its own folder on this machine, whose address is a `file:` URL."""

    flag_value = "DIR"

    def url_of(self, typed: str) -> str:
        return addresses.of_folder(typed)

    def candidates(self) -> list[Candidate]:
        return [Candidate(self.usual_folder().resolve().as_uri())] if self.usual_folder().is_dir() else []

    def is_usual(self, url: str) -> bool:
        return addresses.folder(url).name == self.usual_folder().name

    @abstractmethod
    def usual_folder(self) -> Path: ...

    @abstractmethod
    def write_sample(self, folder: Path) -> None:
        """Makes such a folder, with a little history for the demo."""

    @abstractmethod
    def version_in(self, folder: Path) -> str:
        """Empty if unknown. Raises `SourceError` if the folder cannot be read."""


class ServerKind(FollowedKind):
    """A kind whose servers have a web address."""

    flag_value = "URL"
    # The class and the method that every call passes through, which the test kit replaces.
    network_call: tuple[type, str]

    def url_of(self, typed: str) -> str:
        return addresses.clean(typed)

    @abstractmethod
    def version_at(self, address: Address) -> str | None:
        """None if something else answers there. Raises `SourceError` if the call fails."""
