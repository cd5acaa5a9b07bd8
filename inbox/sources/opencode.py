"""Catching up, which is the same routine for both versions of OpenCode."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter

from inbox import clock
from inbox.events import AnyEvent, EntrySeen, Heard, Listed, Path, RequestSeen, SessionDeleted, SessionSeen, StateSeen
from inbox.sources.client import Client
from inbox.sources.interface import Gone, Ref, Rejected

log = logging.getLogger(__name__)

T = TypeVar("T")
Json = dict[str, Any]

# For a project's path, which is kept: a malformed one would spoil each later session of that project.
checked_path = TypeAdapter(Path).validate_python

_pool = ThreadPoolExecutor(8, "snapshot")


def each(translate: Callable[[Any], Iterable[T]], things: Iterable[Any]) -> list[T]:
    """A malformed thing is logged and skipped, and costs no other."""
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


def gather(fetch: Callable[[Any], Iterable[T]], things: Iterable[Any]) -> list[T]:
    """Fetches side by side. One directory or session that is gone or broken must not hide the rest."""

    def attempt(thing: Any) -> list[T]:
        try:
            return list(fetch(thing))
        except (Gone, Rejected) as error:
            if not error.isolated:
                raise
            return []

    return [found for part in _pool.map(attempt, things) for found in part]


def session_fields(title: str, agent: str, model: str) -> Json:
    provider, _, id = model.partition("/")
    fields = {"title": title, "agent": agent, "model": model and {"providerID": provider, "id": id}}
    return {name: value for name, value in fields.items() if value}


def unfinished(events: Iterable[AnyEvent]) -> bool:
    return any(isinstance(event, EntrySeen) and event.status == "running" for event in events)


def stamped(stamp: int, events: Iterable[AnyEvent]) -> list[Heard]:
    return [(stamp, event) for event in events]


def project_of(directory: str, subpath: str) -> str:
    """The top of the checkout, for when we have not heard of the project itself."""
    top = directory.removesuffix(subpath).rstrip("/\\") if subpath else directory
    return top or directory


class OpenCode(ABC):
    cascades = True

    def __init__(self, client: Client) -> None:
        self.client = client
        self.projects: dict[str, str] = {}
        self.directories_changed = False

    @abstractmethod
    def recent(self, watched: Sequence[Ref]) -> tuple[list[AnyEvent], set[str]]:
        """The latest sessions, and the directories that we may ask about."""

    @abstractmethod
    def requests(self, directory: str) -> list[RequestSeen]: ...

    @abstractmethod
    def running(self, directories: set[str]) -> list[StateSeen]: ...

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

    def live(self, watched: Sequence[Ref], waiting: Sequence[Ref]) -> list[Heard]:
        stamp = clock.stamp()
        sessions, directories = self.recent(watched)
        # Requests before states: one listed now, in a session that is idle later, has surely ended.
        requests = gather(self.requests, directories)
        running = self.running(directories)
        asking, busy = {request.session for request in requests}, {state.session for state in running}
        described = {event.session for event in sessions if not isinstance(event, Listed)}
        sessions += gather(self.describe, (asking | busy) - described)
        entries = gather(lambda id: self.page(id, None, 8)[0], asking | {ref.id for ref in waiting})
        loaded = {(entry.session, entry.key) for entry in entries if isinstance(entry, EntrySeen)}
        older = {
            (r.session, r.call.partition("/")[0]) for r in requests if r.call and (r.session, r.call) not in loaded
        }
        entries += gather(lambda pair: self.message(*pair), older)
        entries = [event for event in entries if not isinstance(event, StateSeen)]
        ended = gather(self.end_or_deletion, (asking | {ref.id for ref in watched}) - busy)
        if any(isinstance(event, StateSeen) and event.state == "stopped" for event in ended):
            # A run that began just now has an unfinished step too, and looks like one that was cut off.
            started = {state.session: state for state in self.running(directories)}
            ended = [started.get(event.session, event) if isinstance(event, StateSeen) else event for event in ended]
        listed = Listed(requests={request.id for request in requests})
        return stamped(stamp, [*sessions, *running, *entries, *ended, *requests, listed])

    def end_or_deletion(self, id: str) -> list[AnyEvent]:
        try:
            return self.ending(id)
        except Gone:
            return [SessionDeleted(session=id)]

    def transcript(self, session: Ref) -> Iterator[list[Heard]]:
        stamp = clock.stamp()
        about = self.describe(session.id)
        entries, cursor = self.page(session.id, None, 30)
        directories = {event.directory for event in about if isinstance(event, SessionSeen) and event.directory}
        if unfinished(entries) and session.id not in {state.session for state in self.running(directories)}:
            # It has ended just now, or else a crash has left its calls marked as running for good.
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
        return any(found.id == request for found in self.requests(session.directory))
