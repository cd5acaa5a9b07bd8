"""Follows one server: runs its source, takes a snapshot, and keeps its outbox moving."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import TypeVar

from inbox import clock, sources
from inbox.control.backoff import Backoff
from inbox.lib.threads import callers, run, writer
from inbox.models import Server
from inbox.store import changes
from inbox.sync import backfill, mirror, outbox, overwrites, servers
from inbox.sync.context_limits import LimitFinder
from inbox.sync.sink import DatabaseSink
from inbox.talk import tool_access

log = logging.getLogger(__name__)

T = TypeVar("T")


async def follow(server: Server) -> None:
    """Connects again and again, with a pause that grows while the connection keeps failing."""
    pause = 0.0
    reported = None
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
            await run(writer, servers.record_down, server.id, problem)
            reported = problem
            server.up = False
        await asyncio.sleep(pause)
        pause = min(pause * 2 + 0.1, 2)


async def connect(server: Server) -> None:
    """Runs until the connection is lost."""
    identity = await run(callers, server.probe)
    if identity != (server.kind, server.version):
        server.kind, server.version = identity
        await run(writer, servers.record_identity, server.id, identity)
    async with asyncio.TaskGroup() as tasks:
        sink = DatabaseSink(server)
        tasks.create_task(server.require(sources.ConnectedSource).run(sink))
        await sink.is_open.wait()
        has_snapshots = server.supports(sources.Snapshots)
        failures = await run(callers, mirror.catch_up, server) if has_snapshots else []
        await run(writer, servers.record_up, server.id)
        server.up = True
        log.info("Following %s at %s.", f"{server.source.name} {server.version}".strip(), server.place)
        tasks.create_task(send_outbox(server))
        tasks.create_task(offer_tools(server, sink))
        if server.supports(sources.Transcripts):
            tasks.create_task(load_history(server))
        if server.supports(sources.ContextLimits):
            tasks.create_task(find_context_limits(server))
        if server.supports(sources.CheckoutDiffs):
            tasks.create_task(overwrites.keep_comparing(server))
        if server.supports(sources.Branches):
            tasks.create_task(sink.branches.run())
        if has_snapshots:
            tasks.create_task(list_sessions(server, sink))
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


async def list_sessions(server: Server, sink: DatabaseSink) -> None:
    missing = await keep_trying("the session list", partial(mirror.list_sessions, server))
    await run(writer, sink.reload_early_sessions)
    backoff = Backoff()
    while missing:
        began = monotonic()
        for id in missing - backoff.paused():
            with backoff.attempt(id):
                await run(callers, mirror.delete_if_gone, server, id)
                missing.remove(id)
        await asyncio.sleep(backoff.seconds_to_next(began) or 0)


async def send_outbox(server: Server) -> None:
    backoff = Backoff()
    with changes.Watch("outbox") as watch:
        while True:
            began = monotonic()
            try:
                soon = await run(callers, outbox.flush, server, backoff)
            except sources.SourceError:
                await asyncio.sleep(1)
                continue
            pause = 1 if soon else 10
            retry = backoff.seconds_to_next(began)
            await watch.wait(pause if retry is None else min(pause, retry))


async def load_history(server: Server) -> None:
    backoff = Backoff()
    counted_at = 0.0
    with changes.Watch("history") as watch:
        while True:
            began = monotonic()
            sessions = await run(callers, backfill.next_without_transcript, server, backoff.paused())
            if not sessions or began > counted_at + 1:
                await run(callers, backfill.record_progress, server, backoff.paused())
                counted_at = began
            try:
                for session in sessions:
                    with backoff.attempt(session.id):
                        await run(callers, backfill.load_transcript, server, session)
            except sources.Unreachable:
                await asyncio.sleep(1)
            if not sessions:
                await watch.wait(backoff.seconds_to_next(began))


async def find_context_limits(server: Server) -> None:
    finder = LimitFinder(server)
    with changes.Watch("sessions") as watch:
        while True:
            try:
                await run(callers, finder.fill_in)
            except sources.SourceError:
                await asyncio.sleep(5)
                continue
            # Sessions change all the time, and a limit is in no hurry.
            await asyncio.sleep(0.5)
            await watch.wait(None)


async def offer_tools(server: Server, sink: DatabaseSink) -> None:
    """A registration lasts only while its directory is loaded, so each load needs a new one."""
    done: set[str] = set()
    pause = 0.1
    with sink.tools_watch as watch:
        while True:
            try:
                ready = await run(callers, tool_access.register, server, done)
            except sources.SourceError:
                ready = False
            pause = 0.1 if ready else min(pause * 2, 10)
            await watch.wait(None if ready else pause)
