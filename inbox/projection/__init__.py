"""Applies events to the database. Nothing else writes what mirrors a server."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from inbox import events
from inbox.models import Server
from inbox.models.session_bases.run import RUNNING
from inbox.projection import entries, requests, sessions, signals, undo
from inbox.refusals import Refusal
from inbox.store import health
from inbox.store.batch import Batch, writing

log = logging.getLogger(__name__)

BATCH = 2000
HANDLERS: dict[str, Callable[..., None]] = {
    "session": sessions.seen,
    "state": sessions.state_seen,
    "deleted": sessions.deleted,
    "prompted": sessions.prompted,
    "needs_transcript": sessions.needs_transcript,
    "entry": entries.seen,
    "progressed": entries.progressed,
    "removed": undo.removed,
    "binding": entries.bound,
    "request": requests.seen,
    "settled": requests.settled,
}


def apply(server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    for start in range(0, len(stamped_events), BATCH):
        apply_or_split(server, stamped_events[start : start + BATCH])


def apply_or_split(server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    """An event that breaks its batch in a way that we did not foresee is found by halving, and costs no other."""
    try:
        with writing() as batch:
            apply_in(batch, server, stamped_events)
    except Exception as error:
        if health.will_pass(error):
            raise
        if len(stamped_events) == 1:
            log.exception(
                "Skipped a %s event from %s that could not be stored.", stamped_events[0][1].type, server.name
            )
            return
        apply_or_split(server, stamped_events[: len(stamped_events) // 2])
        apply_or_split(server, stamped_events[len(stamped_events) // 2 :])


def apply_in(batch: Batch, server: Server, stamped_events: Sequence[events.StampedEvent]) -> None:
    """An event that cannot be applied is logged, and costs no other."""
    preload(batch, [event for _, event in stamped_events])
    for stamp, event in stamped_events:
        try:
            apply_one(batch, server, stamp, event)
        except Refusal as refusal:
            log.warning("Skipped an event from %s: %s", server.name, refusal)
    signals.events_applied.send(None, batch=batch)


def apply_one(batch: Batch, server: Server, stamp: int, event: events.AnyEvent) -> None:
    if isinstance(event, events.Listed):
        requests.listed(batch, server, stamp, event)
        return
    session = sessions.find(batch, server, event.session)
    if not session.deleted or event.type == "needs_transcript":
        HANDLERS[event.type](batch, server, stamp, session, event)


def preload(batch: Batch, stamped_events: Sequence[Any]) -> None:
    """Reads what the events will need in a fixed number of queries, however many there are."""
    ids, refs, items, readers, ended = set(), set(), set(), set(), set()
    for event in stamped_events:
        kind = event.type
        if kind == "listed":
            continue
        ids.add(event.session)
        if kind == "entry":
            refs.add(f"{event.session}/{event.key}")
            if event.kind in ("prompt", "note", "step"):
                readers.add(event.session)
        elif kind == "session" and event.parent:
            ids.add(event.parent)
        elif kind == "state":
            readers.add(event.session)
            if event.state not in RUNNING:
                ended.add(event.session)
        if kind in ("request", "settled"):
            items.add(event.id)
        if kind in ("request", "binding") and event.call:
            refs.add(f"{event.session}/{event.call}")
    batch.load_sessions(ids)
    known = [session for id in ids if (session := batch.session(id))]
    with_open_entries = [session for session in known if session.id in ended or session.unreachable_since]
    refs.update(f"{session.id}/{key}" for session in with_open_entries for key in session.open_entries)
    renamed = (
        e.session
        for e in stamped_events
        if e.type == "session" and e.title != getattr(batch.session(e.session), "title", "") and e.title
    )
    refs.update(f"{id}/{sessions.TITLE}" for id in renamed)
    batch.load_entries(refs)
    batch.load_items(items)
    batch.load_pending(
        {session.id for session in known if session.requests}
        | {event.session for event in stamped_events if event.type == "request"}
    )
    batch.load_messages(readers)
