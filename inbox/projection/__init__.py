"""Applies events to the database. Nothing else writes what mirrors a server.

It holds no policy. Features that act on what happens subscribe to `signals.py`.
"""

import logging
from collections.abc import Callable, Sequence

from inbox import events
from inbox.models import Server
from inbox.projection import entries, requests, runs, sessions, signals, undo
from inbox.projection.preloading import preload
from inbox.refusals import Refusal
from inbox.store import health
from inbox.store.batch import Batch, writing

log = logging.getLogger(__name__)

EVENTS_PER_BATCH = 2000
HANDLERS: dict[str, Callable[..., None]] = {
    "session": sessions.apply_session,
    "state": runs.apply_state,
    "deleted": sessions.apply_deletion,
    "prompted": sessions.announce_prompt,
    "needs_transcript": sessions.mark_transcript_outdated,
    "entry": entries.apply_entry,
    "progressed": runs.apply_progress,
    "removed": undo.apply_removal,
    "binding": entries.apply_binding,
    "request": requests.apply_request,
    "request_updated": requests.apply_update,
    "settled": requests.apply_outcome,
    "obstacle": runs.apply_obstacle,
    "arrived": entries.apply_arrival,
}


def apply(server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    for start in range(0, len(stamped_events), EVENTS_PER_BATCH):
        apply_or_split(server, stamped_events[start : start + EVENTS_PER_BATCH])


def apply_or_split(server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    """Halves a batch that fails unexpectedly, until only the event at fault is skipped."""
    try:
        with writing() as batch:
            apply_in(batch, server, stamped_events)
    except Exception as error:
        if health.is_temporary(error):
            raise
        if len(stamped_events) == 1:
            _, event = stamped_events[0]
            log.exception("Skipped a %s event from %s that could not be stored.", event.type, server.name)
            return
        middle = len(stamped_events) // 2
        apply_or_split(server, stamped_events[:middle])
        apply_or_split(server, stamped_events[middle:])


def apply_in(batch: Batch, server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    """An event that is refused is logged and skipped."""
    preload(batch, [event for _, event in stamped_events])
    for stamp, event in stamped_events:
        try:
            apply_one(batch, server, stamp, event)
        except Refusal as refusal:
            log.warning("Skipped an event from %s: %s", server.name, refusal)
    signals.events_applied.send(None, batch=batch)


def apply_one(batch: Batch, server: Server, stamp: int, event: events.AnyEvent) -> None:
    if isinstance(event, events.Listed):
        requests.expire_unlisted(batch, server, stamp, event)
        return
    session = sessions.find(batch, server, event.session)
    if not session.deleted or event.type == "needs_transcript":
        HANDLERS[event.type](batch, server, stamp, session, event)
