"""Keeps a stopped session's tools from starting while a child or a command that ends could still wake it."""

import time
from contextlib import suppress

from inbox import clock, sources
from inbox.control.backoff import Backoff
from inbox.control.parallel_calls import call_each
from inbox.models import Server, Session
from inbox.store.batch import Batch, writing
from inbox.store.rows import where

# Long enough for a child's end to have woken its parent, and for that event to have reached us.
QUIET_AFTER = clock.SECOND
BLOCK_TRIES = 3
UNBLOCK_WAIT_SECONDS = 8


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
        # Stored first, so that after a crash we still know which sessions to unblock.
        note_blocked(batch, wakeable)
    return wakeable


def note_blocked(batch: Batch, sessions: list[Session]) -> None:
    for session in sessions:
        session.tools_blocked_at = clock.now()
        batch.save(session)


def block(sessions: list[Session]) -> list[sources.SourceError]:
    """Retries at once, since the interrupts that follow wake these sessions. A time-out is too slow to retry."""
    for _ in range(BLOCK_TRIES):
        failures = call_each(sessions, sources.ToolBlocking, lambda source: source.block_tools)
        if not failures or not all(failure.status for failure in failures):
            break
    return failures


def unblock_due(server: Server, backoff: Backoff) -> set[str]:
    """Unblocks each session whose subtree is quiet, or whose stop was lifted. Returns the ids still blocked."""
    blocked = where(Session, "tools_blocked_at > 0 AND server_id = %s", server.id)
    left = {session.id for session in blocked}
    for session in filter(may_have_tools, blocked):
        if not backoff.is_paused(session.id):
            with backoff.attempt(session.id):
                unblock(server, session)
                left.remove(session.id)
    return left


def unblock_for_good(source: sources.ToolBlocking, blocked: list[Session]) -> None:
    """One last attempt, for a server that we no longer follow. `tools_blocked_at` stays, in case we follow it again."""
    for session in blocked:
        with suppress(sources.SourceError):
            source.unblock_tools(session.ref)


def wait_for_unblocking(root_id: str) -> None:
    """Unblocks the tree's tools before Stop returns, for the next prompt. After the time limit, the outbox does it."""
    blocked = Session.objects.filter(tools_blocked_at__gt=0, root_id=root_id).select_related("server")
    deadline = time.monotonic() + UNBLOCK_WAIT_SECONDS
    while time.monotonic() < deadline and (sessions := list(blocked.all())):
        with suppress(sources.SourceError):
            for session in filter(may_have_tools, sessions):
                unblock(session.server, session)
        time.sleep(0.05)


def may_have_tools(session: Session) -> bool:
    last_change = max(session.tools_blocked_at, session.run_stamp // 1000)
    return not session.stopped_at or (not session.active and last_change < clock.now() - QUIET_AFTER)


def unblock(server: Server, session: Session) -> None:
    with suppress(sources.Gone):
        server.require(sources.ToolBlocking).unblock_tools(session.ref)
    with writing() as batch:
        current = batch.session(session.id)
        if current and current.tools_blocked_at == session.tools_blocked_at:
            current.tools_blocked_at = 0
            batch.save(current)
