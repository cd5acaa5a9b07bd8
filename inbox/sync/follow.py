"""Follows one server: opens its stream, takes a snapshot, and keeps its outbox moving."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from time import monotonic
from typing import TypeVar

from inbox import clock, projection, sources
from inbox.control import outbox
from inbox.control.backoff import Backoff
from inbox.events import AnyEvent, Listed, StampedEvent, TranscriptOutdated
from inbox.lib.threads import callers, run, writer
from inbox.models import Server
from inbox.store import changes, health
from inbox.sync import mirror, servers
from inbox.talk import tool_access

log = logging.getLogger(__name__)

T = TypeVar("T")

BACKLOG_BYTES = 8 * 2**20


async def follow(server: Server) -> None:
    pause, reported = 0.0, None
    while True:
        began = clock.now()
        try:
            await connect(server)
        except* sources.SourceError as errors:
            problem = str(errors.exceptions[0])
        if clock.now() - began > 5 * clock.SECOND:
            pause = 0
        if problem != reported or server.up:
            log.warning("%s", problem)
            await run(writer, servers.went_down, server.id, problem)
            reported, server.up = problem, False
        await asyncio.sleep(pause)
        pause = min(pause * 2 + 0.1, 2)


async def connect(server: Server) -> None:
    """Runs until the connection is lost."""
    identity = await run(callers, server.probe)
    if identity != (server.kind, server.version):
        server.kind, server.version = identity
        await run(writer, servers.identified, server.id, identity)
    async with aclosing(server.source.stream()) as stream, asyncio.TaskGroup() as tasks:
        await anext(stream, None)
        backlog = Backlog(server)
        tasks.create_task(backlog.read(stream))
        tasks.create_task(backlog.write())
        failures = await run(callers, mirror.catch_up, server)
        await run(writer, servers.came_up, server.id)
        server.up = True
        log.info("Following OpenCode %s at %s.", server.version, server.url)
        tasks.create_task(send(server))
        tasks.create_task(load_history(server))
        tasks.create_task(offer_tools(server, backlog))
        tasks.create_task(list_sessions(server, backlog))
        if failures:
            await keep_trying("what waits and runs", partial(catch_up_again, server))


def catch_up_again(server: Server) -> None:
    if failures := mirror.catch_up(server, again=True):
        raise failures[0]


async def keep_trying(what: str, work: Callable[[], T]) -> T:
    backoff = Backoff()
    while True:
        with backoff.attempt(what):
            return await run(callers, work)
        await asyncio.sleep(backoff.pauses[what].seconds)


async def list_sessions(server: Server, backlog: "Backlog") -> None:
    missing = await keep_trying("the session list", partial(mirror.list_sessions, server))
    await run(writer, backlog.close_gaps)
    backoff = Backoff()
    while missing:
        began = monotonic()
        for id in missing - backoff.paused():
            with backoff.attempt(id):
                await run(callers, mirror.delete_if_gone, server, id)
                missing.remove(id)
        await asyncio.sleep(backoff.seconds_to_next(began) or 0)


class Backlog:
    """The first event is written at once, and those that come meanwhile form the next batch."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.translate: Callable[[str], list[AnyEvent]] = server.source.translator()
        self.raw: list[tuple[int, str]] = []
        self.unwritten: list[StampedEvent] = []
        self.bytes = 0
        self.filled, self.drained = asyncio.Event(), asyncio.Event()
        self.directories = changes.Watch("site")
        self.error: sources.SourceError | None = None
        # The sessions that the stream has touched, until the session list is in.
        self.early: set[str] | None = set()

    async def read(self, stream: AsyncGenerator[str, None]) -> None:
        try:
            async for raw in stream:
                self.raw.append((clock.stamp(), raw))
                self.bytes += len(raw)
                self.filled.set()
                if self.bytes > BACKLOG_BYTES:
                    self.drained.clear()
                    await self.drained.wait()
            self.error = sources.SourceError(f"OpenCode at {self.server.url} closed its event stream.")
        except sources.SourceError as error:
            self.error = error
        self.filled.set()

    async def write(self) -> None:
        # What was read before a break is written first: a binding is announced only once.
        while self.raw or not self.error:
            if not self.raw:
                self.filled.clear()
                await self.filled.wait()
            raw, self.raw = self.raw[: projection.BATCH], self.raw[projection.BATCH :]
            self.bytes -= sum(len(text) for _, text in raw)
            self.drained.set()
            await run(writer, self.apply, raw)
            while self.unwritten:
                await asyncio.sleep(0.5)
                await run(writer, self.store)
            if self.server.source.directories_changed:
                self.server.source.directories_changed = False
                self.directories.changed.set()
        raise self.error

    def apply(self, raw: list[tuple[int, str]]) -> None:
        stamped_events = [(stamp, event) for stamp, text in raw for event in self.translate(text)]
        if self.early is not None:
            self.early.update(event.session for _, event in stamped_events if not isinstance(event, Listed))
        self.unwritten = stamped_events
        self.store()

    def store(self) -> None:
        """Through an outage the batch is kept, since no snapshot repeats a binding."""
        try:
            projection.apply(self.server, self.unwritten)
            self.unwritten = []
        except health.OUTAGES as error:
            health.outage(error)

    def close_gaps(self) -> None:
        """A session that the stream touched before the list did looks up to date, even if it is not."""
        early, self.early = self.early or (), None
        projection.apply(self.server, [(0, TranscriptOutdated(session=id)) for id in early])


async def send(server: Server) -> None:
    backoff = Backoff()
    with changes.Watch("outbox") as watch:
        while True:
            began = monotonic()
            try:
                soon = await run(callers, outbox.flush, server, backoff)
            except sources.SourceError:
                await asyncio.sleep(1)
                continue
            pause, retry = 1 if soon else 10, backoff.seconds_to_next(began)
            await watch.wait(pause if retry is None else min(pause, retry))


async def load_history(server: Server) -> None:
    backoff = Backoff()
    with changes.Watch("history") as watch:
        while True:
            began = monotonic()
            sessions = await run(callers, mirror.next_without_transcript, server, backoff.paused())
            try:
                for session in sessions:
                    with backoff.attempt(session.id):
                        await run(callers, mirror.load_transcript, server, session)
            except sources.Unreachable:
                await asyncio.sleep(1)
            if not sessions:
                await watch.wait(backoff.seconds_to_next(began))


async def offer_tools(server: Server, backlog: Backlog) -> None:
    """A registration lasts only while its directory is loaded, so each boot needs a new one."""
    done: set[str] = set()
    pause = 0.1
    with backlog.directories as watch:
        while True:
            try:
                ready = await run(callers, tool_access.register, server, done)
            except sources.SourceError:
                ready = False
            pause = 0.1 if ready else min(pause * 2, 10)
            await watch.wait(None if ready else pause)
