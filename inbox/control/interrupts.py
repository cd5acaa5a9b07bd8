"""Interrupts whatever runs in a session that bears the stop mark, and keeps its tools from starting meanwhile."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from typing import TypeVar

from inbox import clock, sources
from inbox.control.backoff import Backoff
from inbox.models import Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import Batch, writing

T = TypeVar("T")

AGAIN_AFTER = 3 * clock.SECOND
# Long enough for a child's end to have woken its parent, and for us to have heard of that.
STILL_AFTER = clock.SECOND
SIDE_BY_SIDE = 16
BLOCK_TRIES = 3
UNBLOCK_WAIT_SECONDS = 8


def send_due(server: Server) -> bool:
    """Says whether any marked session still ran."""
    marked = Session.objects.filter(active=True, server=server, stopped_at__gt=0, run__in=RUNNING)
    last_interrupts = list(marked.values_list("interrupted_at", flat=True))
    if last_interrupts and min(last_interrupts) < clock.now() - AGAIN_AFTER:
        with writing() as batch:
            due = claim(batch, batch.adopt(marked))
        send(due, due)
    return bool(last_interrupts)


def claim(batch: Batch, sessions: list[Session]) -> list[Session]:
    """The sessions to interrupt now."""
    due = [session for session in sessions if session.running and session.interrupted_at < clock.now() - AGAIN_AFTER]
    for session in due:
        session.interrupted_at = clock.now()
        batch.save(session)
    return due


def send(due: list[Session], stopped: list[Session]) -> list[sources.SourceError]:
    """Interrupts `due`, and ends the background commands of stopped sessions in the directories of `stopped`.

    Goes on past a call that fails, and returns the failures. The outbox interrupts those sessions again.
    """
    with_commands, failures = find_background_commands(stopped)
    wakeable = claim_wakeable(due, with_commands)
    failures += block(wakeable)
    for level in levels(due):
        still_running = [session for session in level if must_stop(session)]
        failures += call_each(still_running, sources.Stopping, lambda source: source.interrupt)
    failures += call_each(with_commands, sources.BackgroundCommands, lambda source: source.end_commands)
    if wakeable:
        # Again, since a person's prompt may have unblocked them before a slow block had arrived.
        with writing() as batch:
            note_blocked(batch, batch.adopt(Session.objects.filter(id__in=[session.id for session in wakeable])))
            batch.topics.add("outbox")
    return failures


def find_background_commands(stopped: list[Session]) -> tuple[list[Session], list[sources.SourceError]]:
    """The stopped sessions that have a command running. It outlives an interrupt, and its end wakes its session."""
    servers = Server.objects.in_bulk({session.server_id for session in stopped})
    owner_ids: set[str] = set()
    failures = []
    for server_id, directory in {(session.server_id, session.directory) for session in stopped}:
        if servers[server_id].supports(sources.BackgroundCommands):
            try:
                owner_ids |= servers[server_id].require(sources.BackgroundCommands).sessions_with_commands(directory)
            except sources.SourceError as error:
                failures.append(error)
    return list(Session.objects.filter(id__in=owner_ids, stopped_at__gt=0)), failures


def claim_wakeable(due: list[Session], with_commands: list[Session]) -> list[Session]:
    """The stopped sessions that an ending child or command may wake, where their source can block their tools."""
    awaited = {id for session in due for id in session.awaited_ids}
    in_background = [session for session in due if session.id not in awaited]
    ids = {id for session in (*in_background, *with_commands) for id in session.ancestor_ids}
    ids |= {session.id for session in with_commands}
    if not ids:
        return []
    with writing() as batch:
        stopped = batch.adopt(Session.objects.filter(id__in=ids, stopped_at__gt=0))
        wakeable = [session for session in stopped if batch.server(session.server_id).supports(sources.ToolBlocking)]
        # Stored before they are blocked, so that a crash cannot leave them so.
        note_blocked(batch, wakeable)
    return wakeable


def note_blocked(batch: Batch, sessions: list[Session]) -> None:
    for session in sessions:
        session.tools_blocked_at = clock.now()
        batch.save(session)


def block(sessions: list[Session]) -> list[sources.SourceError]:
    """Repeated at once, since the interrupts that follow wake these sessions. A time-out is too slow to repeat."""
    for _ in range(BLOCK_TRIES):
        failures = call_each(sessions, sources.ToolBlocking, lambda source: source.block_tools)
        if not failures or not all(failure.status for failure in failures):
            break
    return failures


def call_each(
    sessions: list[Session], capability: Callable[..., T], choose: Callable[[T], Callable[[sources.Ref], None]]
) -> list[sources.SourceError]:
    """Skips the sessions whose source lacks the capability. An agent that polls, say, fetches its own stops."""
    servers = Server.objects.in_bulk({session.server_id for session in sessions})

    def call(session: Session) -> sources.SourceError | None:
        try:
            if (server := servers[session.server_id]).supports(capability):
                choose(server.require(capability))(session.ref)
        except sources.SourceError as error:
            return None if isinstance(error, sources.Gone) else error
        return None

    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        return [failure for failure in pool.map(call, sessions) if failure]


def levels(sessions: list[Session]) -> list[list[Session]]:
    """Background children come first: when one ends, it wakes its parent. Foreground ones stop with their parent."""
    awaited = {id for session in sessions for id in session.awaited_ids}

    def turn(session: Session) -> int:
        depth = len(session.ancestor_ids)
        return depth if session.id in awaited else -depth

    return [list(level) for _, level in groupby(sorted(sessions, key=turn), turn)]


def must_stop(session: Session) -> bool:
    # Its parent's interrupt may have ended it, or a person's prompt cleared its mark.
    return Session.objects.filter(id=session.id, stopped_at__gt=0, run__in=RUNNING).exists()


def unblock_due(server: Server, backoff: Backoff) -> set[str]:
    """Gives sessions their tools back once all is still below them, or their stop is lifted. Returns the others."""
    blocked = list(Session.objects.filter(tools_blocked_at__gt=0, server=server))
    left = {session.id for session in blocked}
    for session in filter(may_have_tools, blocked):
        if not backoff.is_paused(session.id):
            with backoff.attempt(session.id):
                unblock(server, session)
                left.remove(session.id)
    return left


def unblock_for_good(source: sources.ToolBlocking, blocked: list[Session]) -> None:
    """One last try, for a server that we no longer follow. The marks stay, in case it is followed again."""
    for session in blocked:
        with suppress(sources.SourceError):
            source.unblock_tools(session.ref)


def wait_for_unblocking(root_id: str) -> None:
    """So that a prompt which follows a finished Stop finds its tools. Past the time limit, the outbox goes on alone."""
    blocked = Session.objects.filter(tools_blocked_at__gt=0, root_id=root_id).select_related("server")
    deadline = time.monotonic() + UNBLOCK_WAIT_SECONDS
    while time.monotonic() < deadline and (sessions := list(blocked.all())):
        with suppress(sources.SourceError):
            for session in filter(may_have_tools, sessions):
                unblock(session.server, session)
        time.sleep(0.05)


def may_have_tools(session: Session) -> bool:
    last_change = max(session.tools_blocked_at, session.run_stamp // 1000)
    return not session.stopped_at or (not session.active and last_change < clock.now() - STILL_AFTER)


def unblock(server: Server, session: Session) -> None:
    with suppress(sources.Gone):
        server.require(sources.ToolBlocking).unblock_tools(session.ref)
    with writing() as batch:
        own = batch.session(session.id)
        if own and own.tools_blocked_at == session.tools_blocked_at:
            own.tools_blocked_at = 0
            batch.save(own)
