"""Following the stream and catching up, which are the same routines for both versions of OpenCode."""

import asyncio
import logging
from abc import abstractmethod
from base64 import urlsafe_b64encode
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing, suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter

from inbox import clock
from inbox.events import (
    AnyEvent,
    EntrySeen,
    Listed,
    Path,
    RequestSeen,
    SessionDeleted,
    SessionSeen,
    StampedEvent,
    StateSeen,
)
from inbox.sources.capabilities import Snapshot, Snapshots, Transcripts
from inbox.sources.interface import ConnectedSource, Gone, Ref, Sink, SourceError
from inbox.sources.opencode import wildcards
from inbox.sources.opencode.backlog import Backlog
from inbox.sources.opencode.client import Client
from inbox.sources.opencode.gathering import Gathered, gather
from inbox.sources.opencode.tool_calls import CONTINUE_ARGUMENTS

log = logging.getLogger(__name__)

T = TypeVar("T")
Json = dict[str, Any]

# Validates a project's path before we cache it: a malformed one would spoil each later session of that project.
checked_path = TypeAdapter(Path).validate_python


def each(translate: Callable[[Any], Iterable[T]], things: Iterable[Any]) -> list[T]:
    """Translates each object. A malformed one is logged and skipped, so that the others are not lost."""
    found: list[T] = []
    for thing in things:
        try:
            found += list(translate(thing))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            log.warning("Skipped something malformed from OpenCode: %.300s", " ".join(repr(error).split()))
    return found


def mapping(value: Any) -> Json:
    """Tools fill `metadata` as they please, with strings and lists too."""
    return value if isinstance(value, dict) else {}


def exit_status(metadata: Any) -> int:
    status = mapping(metadata).get("exit")
    return status if isinstance(status, int) else 0


def attachment(session: str, key: str, name: str, at: int) -> EntrySeen:
    return EntrySeen(session=session, key=key, kind="note", text=f"Attached: {name}", at=at)


def session_fields(title: str, agent: str, model: str) -> Json:
    provider, _, id = model.partition("/")
    fields = {"title": title, "agent": agent, "model": model and {"providerID": provider, "id": id}}
    return {name: value for name, value in fields.items() if value}


def changed_fields(info: Json, agent: str, model: str) -> Json:
    """The chosen agent and model, where they differ from the session's. So the same model keeps its variant."""
    used = mapping(info.get("model"))
    same_model = model == f"{used.get('providerID')}/{used.get('id')}"
    return session_fields("", "" if agent == info.get("agent") else agent, "" if same_model else model)


def unfinished(events: Iterable[AnyEvent]) -> bool:
    return any(isinstance(event, EntrySeen) and event.status == "running" for event in events)


def stamped(stamp: int, events: Iterable[AnyEvent]) -> list[StampedEvent]:
    return [(stamp, event) for event in events]


def project_of(directory: str, subpath: str) -> str:
    """The top of the checkout, or the directory itself outside git. It stands in for a project that is not named."""
    # On Windows, the two may differ in their slashes.
    is_below = subpath and directory.replace("\\", "/").endswith(subpath.replace("\\", "/"))
    top = directory[: -len(subpath)].rstrip("/\\") if is_below else directory
    return top or directory


def url_segment(text: str) -> str:
    """A path or an address, as OpenCode's web app writes it in its own addresses."""
    return urlsafe_b64encode(text.encode()).decode().rstrip("=")


def known_to(running: Gathered[StateSeen], sessions: dict[str, str]) -> dict[str, str]:
    """The sessions (ids, with their directories) whose directory answered, so that `running` is sure of them."""
    if not running.failures:
        return sessions
    return {id: directory for id, directory in sessions.items() if directory in running.answers}


def unlisted_directories(requests: Gathered[RequestSeen], running: Gathered[StateSeen]) -> dict[str, SourceError]:
    """The directories that may hold requests which the server did not list, each with the reason.

    A directory that cannot be loaded refuses every call, and runs nothing. But OpenCode 1.19.5 refuses just the list,
    for as long as it holds a permission for a `glob` or `grep` with no path.
    """
    refused = {directory: error for directory, error in requests.refusals.items() if directory not in running.refusals}
    return requests.failures | refused


class OpenCode(ConnectedSource, Snapshots, Transcripts):
    name = "OpenCode"
    forks_copy_steps = True
    subagent_tool: str

    def __init__(self, client: Client) -> None:
        self.client = client
        self.projects: dict[str, str] = {}
        # Set when a directory has been loaded or unloaded, and so may need the agent tools again.
        self.directories_changed = False
        self.branch_changed = False

    def how_to_continue(self, child_id: str) -> str:
        return f'call {self.subagent_tool} with {CONTINUE_ARGUMENTS[self.subagent_tool]} set to "{child_id}"'

    async def run(self, sink: Sink) -> None:
        async with aclosing(self.stream()) as stream:
            await anext(stream, None)
            sink.opened()
            translate = self.translator()
            backlog = Backlog()
            reader = asyncio.create_task(backlog.fill(stream))
            try:
                # What was read before a break is stored first, since OpenCode says only once which call began a child.
                while batch := await backlog.take(sink.batch_size):
                    await sink.put((raw.stamp, event) for raw in batch for event in translate(raw.text))
                    if self.directories_changed:
                        self.directories_changed = False
                        sink.tools_needed()
                    if self.branch_changed:
                        self.branch_changed = False
                        sink.branch_changed()
                await reader
            finally:
                reader.cancel()
                await asyncio.gather(reader, return_exceptions=True)
        raise SourceError(f"OpenCode at {self.client.url} closed its event stream.")

    def note_branch_change(self) -> None:
        self.branch_changed = True

    def pattern_covers(self, pattern: str, resource: str) -> bool:
        return wildcards.matches(pattern, resource)

    @abstractmethod
    def stream(self) -> AsyncGenerator[str, None]:
        """Raw events. The first comes as soon as the stream is open."""

    @abstractmethod
    def translator(self) -> Callable[[str], list[AnyEvent]]:
        """Reads the raw events of one stream, in order."""

    @abstractmethod
    def recent(self, watched: Sequence[Ref]) -> tuple[list[AnyEvent], set[str]]:
        """The latest sessions, and the directories that we may ask about."""

    @abstractmethod
    def permissions(self, directory: str) -> list[RequestSeen]: ...

    @abstractmethod
    def forms(self, directory: str) -> list[RequestSeen]: ...

    @abstractmethod
    def running(self, directories: set[str]) -> Gathered[StateSeen]:
        """The sessions that run. A failure is keyed by the directory that it leaves unknown."""

    @abstractmethod
    def describe(self, id: str) -> list[AnyEvent]: ...

    @abstractmethod
    def ending(self, id: str) -> list[AnyEvent]:
        """How the last run ended, of a session that does not run."""

    @abstractmethod
    def page(self, id: str, cursor: str | None, limit: int) -> tuple[list[AnyEvent], str | None]:
        """Entries, oldest first, and the cursor of the page before them."""

    @abstractmethod
    def message(self, id: str, message: str) -> list[AnyEvent]: ...

    def requests(self, directories: set[str]) -> Gathered[RequestSeen]:
        """Each list is asked for by itself, so that one which fails does not hide the other."""
        return gather(self.permissions, directories).merged(gather(self.forms, directories))

    def live(self, watched: Sequence[Ref], waiting: Sequence[Ref]) -> Snapshot:
        stamp = clock.stamp()
        sessions, directories = self.recent(watched)
        # List requests before states. Then a request whose session turns out to be idle has surely ended.
        requests = self.requests(directories)
        running = self.running(directories)
        asking = {request.session: directory for directory, found in requests.answers.items() for request in found}
        busy = {state.session for state in running.found}
        listed = {event.session for event in sessions if not isinstance(event, Listed)}
        described = gather(self.describe, (asking.keys() | busy) - listed)
        entries, entry_failures = self.waiting_calls(requests.found, waiting)
        expected = {ref.id: ref.directory for ref in watched} | asking
        not_running = {id: directory for id, directory in expected.items() if id not in busy}
        ended, ending_failures = self.endings(known_to(running, not_running), directories)
        unlisted = unlisted_directories(requests, running)
        failures = [*unlisted.values(), *running.failures.values(), *described.failures.values()]
        return Snapshot(
            stamp,
            [*sessions, *described.found, *running.found, *entries, *ended, *requests.found],
            unlisted=set(unlisted),
            failures=failures + entry_failures + ending_failures,
        )

    def waiting_calls(
        self, requests: list[RequestSeen], waiting: Sequence[Ref]
    ) -> tuple[list[AnyEvent], list[SourceError]]:
        """The entries that show what each request asks for, and what became of the requests that we have stored."""
        ids = {request.session for request in requests} | {ref.id for ref in waiting}
        latest = gather(lambda id: self.page(id, None, 8)[0], ids)
        loaded = {(entry.session, entry.key) for entry in latest.found if isinstance(entry, EntrySeen)}
        missing = {
            (r.session, r.call.partition("/")[0]) for r in requests if r.call and (r.session, r.call) not in loaded
        }
        older = gather(lambda pair: self.message(*pair), missing)
        entries: list[AnyEvent] = [event for event in latest.found + older.found if not isinstance(event, StateSeen)]
        return entries, [*latest.failures.values(), *older.failures.values()]

    def endings(self, sessions: dict[str, str], directories: set[str]) -> tuple[list[AnyEvent], list[SourceError]]:
        """What became of sessions that do not run, each given with its directory."""
        ended = gather(self.end_or_deletion, sessions)
        failures = list(ended.failures.values())
        if not any(isinstance(event, StateSeen) and event.state == "stopped" for event in ended.found):
            return ended.found, failures
        # Check again which sessions run: a run that has just begun has an unfinished step, and so looks stopped.
        running = self.running(directories)
        started = {state.session: state for state in running.found}
        events: list[AnyEvent] = []
        for id in known_to(running, sessions):
            events += [started[id]] if id in started else ended.answers.get(id, [])
        return events, failures + list(running.failures.values())

    def end_or_deletion(self, id: str) -> list[AnyEvent]:
        try:
            return self.ending(id)
        except Gone:
            return [SessionDeleted(session=id)]

    def transcript(self, session: Ref) -> Iterator[list[StampedEvent]]:
        stamp = clock.stamp()
        about = self.describe(session.id)
        entries, cursor = self.page(session.id, None, 30)
        directories = {event.directory for event in about if isinstance(event, SessionSeen) and event.directory}
        if unfinished(entries) and session.id not in {s.session for s in self.running(directories).all_or_raise()}:
            # The session is idle but has unfinished entries. Either it has just ended, so read them again, or it
            # crashed.
            entries, cursor = self.page(session.id, None, 30)
            entries += self.ending(session.id) if unfinished(entries) else []
        yield stamped(stamp, about + entries)
        while cursor:
            entries, cursor = self.page(session.id, cursor, 100)
            yield stamped(stamp, entries)

    def exists(self, session: Ref) -> bool:
        with suppress(Gone):
            self.describe(session.id)
            return True
        return False

    def entry_text(self, session: Ref, key: str) -> str:
        for event in self.message(session.id, key.partition("/")[0]):
            if isinstance(event, EntrySeen) and event.key == key:
                return event.text
        raise Gone("OpenCode no longer has this entry.")

    def is_pending(self, session: Ref, request: str) -> bool:
        """Where the list is refused, a request counts as pending. A reply to one that has ended does no harm."""
        listed = self.requests({session.directory})
        return bool(listed.refusals) or any(found.id == request for found in listed.all_or_raise())
