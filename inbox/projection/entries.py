"""Transcripts. An entry only ever moves forward, so the order of events does not matter."""

from operator import attrgetter

from inbox import clock, events, limits, sources
from inbox.lib import summaries
from inbox.models import Entry, Message, Server, Session
from inbox.models.session_bases.transcript import OpenEntry, RecentEntry, RunningCall
from inbox.projection import costs, requests, signals, undo
from inbox.store.batch import Batch

RECENT = 5
# A sign of life is stored at most this often.
PROGRESS_STEP = clock.SECOND // 2

progress = attrgetter("status", "ended_at", "name", "size", "loaded", "description", "diff", "cost")


def seen(batch: Batch, server: Server, stamp: int, session: Session, event: events.EntrySeen) -> None:
    entry = batch.entry(session.id, event.key)
    is_new = entry is None
    if entry is None:
        order = (event.at or clock.now()) * Entry.PLACES + min(event.place, Entry.PLACES - 1)
        entry = Entry(ref=f"{session.id}/{event.key}", session_id=session.id, kind=event.kind, order=order)
    before, was_running = progress(entry), entry.status == Entry.Status.RUNNING
    # An interruption with no end time is our own guess, which the server's word replaces.
    settled = entry.status not in ("", Entry.Status.RUNNING) and entry.ended_at > 0
    if not settled:
        # An agent keeps no transcript from which we could fetch the rest.
        # Less of an output is kept where the rest can be fetched.
        refetchable = entry.kind == Entry.Kind.CALL and server.supports(sources.Transcripts)
        limit = limits.STORED_OUTPUT if refetchable else limits.STORED_TEXT
        advance(entry, event, stamp, session, limit)
    entry.started_at = entry.started_at or event.started_at
    entry.name = entry.name or event.name[:200]
    if entry.kind == Entry.Kind.CALL:
        describe_call(entry, event, session.directory)
    # Once a call has ended, only its own result may name its child.
    is_late = settled and event.status == Entry.Status.RUNNING
    newly_bound = event.child and not is_late and bind(batch, entry, event.child)
    if event.cost > entry.cost:
        costs.step_cost_rose(batch, server, session, entry, event.cost)
    if newly_bound or before != progress(entry):
        session.updated_at = max(session.updated_at, entry.at, entry.ended_at, event.at or 0)
        session.progress_at = clock.now()
        changed(batch, server, stamp, session, entry)
        # Only calls that we watched end: old failures in a transcript are no loop.
        if entry.kind == Entry.Kind.CALL and was_running and entry.status != Entry.Status.RUNNING:
            signals.call_ended.send(None, batch=batch, session=session, call=entry, exit_code=event.exit)
    if is_new:
        undo.entry_added(batch, session, entry)
    if entry.kind in (Entry.Kind.PROMPT, Entry.Kind.NOTE, Entry.Kind.STEP):
        track_messages(batch, session, entry, event.after)


def describe_call(entry: Entry, event: events.EntrySeen, directory: str) -> None:
    """Its input comes once. Its result may add a diff for each file."""
    gains_input = event.input is not None and not entry.loaded
    gains_diff = bool(event.diff) and not entry.diff
    given = event.description
    if gains_input:
        entry.input = event.input or {}
        entry.loaded = True
    if gains_diff:
        entry.diff = event.diff
    # Version 0.1.0 stored a call's input without a description.
    lacks_description = event.input is not None and not entry.description
    if given and (gains_input or lacks_description):
        description = given.with_files(entry.call.files, directory)
    elif given and any(file.diff for file in given.files):
        description = entry.call.with_files(given.files, directory)
    elif gains_input or gains_diff:
        entry.summary = entry.call.line
        return
    else:
        return
    entry.description = description.stored()
    entry.summary = description.line


def advance(entry: Entry, event: events.EntrySeen, stamp: int, session: Session, limit: int) -> None:
    if event.status != "running":
        entry.status, entry.ended_at = event.status, event.ended_at or event.at or clock.now()
        entry.ending = f"exit {event.exit}" if event.exit else entry.ending
    elif not entry.status:
        entry.status = (
            Entry.Status.INTERRUPTED if stamp <= session.run_stamp and not session.running else Entry.Status.RUNNING
        )
    elif session.running and stamp >= session.run_stamp:
        entry.status, entry.cut_off_at = Entry.Status.RUNNING, None
    if len(event.text) > entry.size or (event.text and event.status != "running"):
        entry.text, entry.size = summaries.head_and_tail(event.text, limit), len(event.text)


def bound(batch: Batch, server: Server, stamp: int, session: Session, event: events.ChildBound) -> None:
    call = batch.entry(session.id, event.call)
    if call and call.status == Entry.Status.RUNNING and bind(batch, call, event.child):
        changed(batch, server, stamp, session, call)


def bind(batch: Batch, entry: Entry, child_id: str) -> bool:
    """Says whether it stored a binding. A call keeps the first child that was named for it."""
    if entry.kind != Entry.Kind.CALL or batch.child_of(entry):
        return False
    batch.bind(entry, child_id)
    return True


def progressed(batch: Batch, server: Server, stamp: int, session: Session, event: events.Progressed) -> None:
    if session.running and clock.now() - session.progress_at >= PROGRESS_STEP:
        session.progress_at = clock.now()
        batch.save(session)


def note_outage(batch: Batch, session: Session) -> None:
    """Records on each open entry that we could not see it until now."""
    for key in session.open_entries:
        if entry := batch.entry(session.id, key):
            entry.unseen_from, entry.unseen_until = session.unreachable_since, clock.now()
            batch.save(entry)


def interrupt_open(batch: Batch, session: Session) -> None:
    """Once a run has ended, whatever it left running will never end."""
    for key in list(session.open_entries):
        if entry := batch.entry(session.id, key):
            entry.status = Entry.Status.INTERRUPTED
            entry.cut_off_at = max(session.ended_at, entry.unseen_until or 0)
            batch.save(entry)
            note_recent(session, entry)
    session.open_entries = {}


def changed(batch: Batch, server: Server, stamp: int, session: Session, entry: Entry) -> None:
    batch.save(entry)
    batch.save(session)
    child_id = batch.child_of(entry)
    if entry.status != Entry.Status.RUNNING:
        session.open_entries.pop(entry.key, None)
    elif entry.kind == Entry.Kind.CALL:
        session.open_entries[entry.key] = RunningCall(entry.order, entry.name, entry.summary, child_id)
    else:
        session.open_entries[entry.key] = OpenEntry(entry.order)
    if entry.kind == Entry.Kind.TEXT and entry.text and not entry.undone and entry.order >= session.last_words_order:
        session.last_words, session.last_words_order = summaries.ending(entry.text, limits.LAST_WORDS), entry.order
        for item in batch.pending(session.id) if session.requests else ():
            requests.quote_step(batch, session, item)
    if child_id and (child := batch.session(child_id)):
        # The parent's page shows an unbound child apart, and must learn that it no longer is.
        batch.redraw(child)
    note_recent(session, entry)
    if entry.kind == Entry.Kind.CALL and session.requests:
        requests.call_changed(batch, server, stamp, session, entry)


def note_recent(session: Session, entry: Entry) -> None:
    """Keeps the latest few calls and errors, and the latest step, for the parent's page."""
    if entry.kind not in (Entry.Kind.CALL, Entry.Kind.ERROR, Entry.Kind.STEP):
        return
    summary = entry.text[:200] if entry.kind == Entry.Kind.ERROR else entry.summary
    recent = [other for other in session.recent_entries if other.key != entry.key]
    recent.append(RecentEntry(entry.order, entry.key, entry.kind, entry.outcome, entry.name, summary))
    recent.sort()
    steps = [each for each in recent if each.kind == Entry.Kind.STEP]
    calls_and_errors = [each for each in recent if each not in steps]
    session.recent = sorted(calls_and_errors[-RECENT:] + steps[-1:])


def track_messages(batch: Batch, session: Session, entry: Entry, after: str | None) -> None:
    """A message is delivered once it is in the transcript, and seen once a step has started on it."""
    if arrived := batch.unplaced_message(session.id, entry.key):
        arrived.state, arrived.reason, arrived.order = Message.State.DELIVERED, "", entry.order
        arrived.delivered_at = arrived.delivered_at or clock.now()
        batch.save(arrived)
        entry.summary = arrived.text  # what search reads, rather than our frame around it
        batch.save(entry)
    for message in batch.messages(session.id):
        if entry.kind == Entry.Kind.STEP and message.order:
            last_read = batch.entry(session.id, after) if after else entry
            if last_read and last_read.order >= message.order:
                message.state = Message.State.SEEN
                if own := batch.entry(session.id, message.id):
                    batch.redraw(own)  # its line in the transcript says so
                batch.save(message)
