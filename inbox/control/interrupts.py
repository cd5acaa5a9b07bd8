"""Interrupts whatever runs in a session that has the stop mark."""

from itertools import groupby

from inbox import clock, sources
from inbox.control import tool_blocks
from inbox.control.parallel_calls import call_each
from inbox.models import Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import Batch, writing

AGAIN_AFTER = 3 * clock.SECOND


def send_due(server: Server) -> bool:
    """Interrupts the server's stopped sessions that still run. Says whether there were any."""
    marked = Session.objects.filter(active=True, server=server, stopped_at__gt=0, run__in=RUNNING)
    last_interrupts = list(marked.values_list("interrupted_at", flat=True))
    if last_interrupts and min(last_interrupts) < clock.now() - AGAIN_AFTER:
        with writing() as batch:
            due = claim(batch, batch.adopt(marked))
        send(due, due)
    return bool(last_interrupts)


def claim(batch: Batch, sessions: list[Session]) -> list[Session]:
    """Returns the sessions to interrupt now, and records the time so that nobody else does so too."""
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
    wakeable = tool_blocks.claim_wakeable(due, with_commands)
    failures += tool_blocks.block(wakeable)
    for level in levels(due):
        still_running = [session for session in level if must_stop(session)]
        failures += call_each(still_running, sources.Stopping, lambda source: source.interrupt)
    failures += call_each(with_commands, sources.BackgroundCommands, lambda source: source.end_commands)
    if wakeable:
        # Recorded again, since a person's prompt may have unblocked these sessions before a slow block arrived.
        with writing() as batch:
            tool_blocks.note_blocked(
                batch, batch.adopt(Session.objects.filter(id__in=[session.id for session in wakeable]))
            )
            batch.topics.add("outbox")
    return failures


def find_background_commands(stopped: list[Session]) -> tuple[list[Session], list[sources.SourceError]]:
    """The stopped sessions with a command running. A command outlives an interrupt, and its end wakes the session."""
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


def levels(sessions: list[Session]) -> list[list[Session]]:
    """Background children come first: when one ends, it wakes its parent. Foreground ones stop with their parent."""
    awaited = {id for session in sessions for id in session.awaited_ids}

    def rank(session: Session) -> int:
        depth = len(session.ancestor_ids)
        return depth if session.id in awaited else -depth

    return [list(level) for _, level in groupby(sorted(sessions, key=rank), rank)]


def must_stop(session: Session) -> bool:
    # Read the row again: interrupting the parent may have ended this run, or a person's prompt may have lifted the
    # stop.
    return Session.objects.filter(id=session.id, stopped_at__gt=0, run__in=RUNNING).exists()
