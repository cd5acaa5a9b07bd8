"""Reads what a batch's events will need in a fixed number of queries, however many events there are."""

from collections.abc import Sequence
from typing import Any

from inbox.models.session_bases.run import RUNNING
from inbox.projection.sessions import TITLE_KEY
from inbox.store.batch import Batch


def preload(batch: Batch, events: Sequence[Any]) -> None:
    session_ids = set()
    entry_refs = set()
    item_ids = set()
    # The ids of the sessions whose events may touch a message, that raise a request, and whose run ends.
    recipients = set()
    requesters = set()
    ended = set()
    titles = []
    for event in events:
        kind = event.type
        if kind == "listed":
            continue
        session_ids.add(event.session)
        if kind == "arrived":
            event, kind = event.entry, "entry"
        if kind == "entry":
            entry_refs.add(f"{event.session}/{event.key}")
            if event.kind in ("prompt", "note", "step"):
                recipients.add(event.session)
        elif kind == "session":
            if event.parent:
                session_ids.add(event.parent)
            if event.title:
                titles.append((event.session, event.title))
        elif kind == "state":
            recipients.add(event.session)
            if event.state not in RUNNING:
                ended.add(event.session)
        elif kind == "request":
            requesters.add(event.session)
        if kind in ("request", "request_updated", "settled"):
            item_ids.add(event.id)
        if kind in ("request", "binding") and event.call:
            entry_refs.add(f"{event.session}/{event.call}")

    batch.load_sessions(session_ids)
    for session in filter(None, map(batch.session, session_ids)):
        if session.id in ended or session.unreachable_since:
            entry_refs.update(f"{session.id}/{key}" for key in session.open_entries)
        if session.requests:
            requesters.add(session.id)
    for session_id, title in titles:
        stored = batch.session(session_id)
        if stored is None or stored.title != title:
            entry_refs.add(f"{session_id}/{TITLE_KEY}")
    batch.load_entries(entry_refs)
    batch.load_items(item_ids)
    batch.load_pending(requesters)
    batch.load_messages(recipients)
