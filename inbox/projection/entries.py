"""Transcripts. An entry never goes back to an earlier state, so the order of events does not matter."""

from operator import attrgetter

from inbox import clock, events, limits, sources
from inbox.lib import summaries, terminal
from inbox.models import Entry, Server, Session
from inbox.models.session_bases.transcript import OpenEntry, RecentEntry, RunningCall
from inbox.projection import checklists, costs, deliveries, edits, request_content, requests, signals, undo, usage
from inbox.store import rows
from inbox.store.batch import Batch

RECENT_CALLS = 5

# An entry is saved again when one of these has changed.
progress = attrgetter("status", "ended_at", "name", "size", "loaded", "description", "diff", "cost", "usage")


def apply_entry(batch: Batch, server: Server, stamp: int, session: Session, event: events.EntrySeen) -> None:
    entry = batch.entry(session.id, event.key)
    is_new = entry is None
    if entry is None:
        order = order_of(event)
        entry = rows.new(Entry, ref=f"{session.id}/{event.key}", session_id=session.id, kind=event.kind, order=order)
    before = progress(entry)
    was_running = entry.status == Entry.Status.RUNNING
    # An interruption with no end time is our own guess, which the server's report replaces.
    has_ended = entry.status not in ("", Entry.Status.RUNNING) and entry.ended_at > 0
    if not has_ended:
        # Less of an output is kept where the rest can be fetched.
        refetchable = entry.kind == Entry.Kind.CALL and server.supports(sources.Transcripts)
        limit = limits.STORED_OUTPUT if refetchable else limits.STORED_TEXT
        update_status_and_text(entry, event, stamp, session, limit)
    entry.started_at = entry.started_at or event.started_at
    entry.name = entry.name or event.name[:200]
    if entry.kind == Entry.Kind.CALL:
        describe_call(entry, event, session.directory)
    # Once a call has ended, only its own result may name its child.
    is_late = has_ended and event.status == Entry.Status.RUNNING
    newly_bound = event.child and not is_late and bind(batch, entry, event.child)
    if event.cost > entry.cost:
        costs.step_cost_rose(batch, server, session, entry, event.cost)
    if event.cost or event.tokens:
        usage.step_seen(batch, server, session, entry, event)
    if newly_bound or before != progress(entry):
        session.updated_at = max(session.updated_at, entry.at, entry.ended_at, event.at or 0)
        session.progress_at = clock.now()
        save_change(batch, server, stamp, session, entry)
        # Signal only for a call that we saw running. One from a loaded transcript may have ended long ago.
        if entry.kind == Entry.Kind.CALL and was_running and entry.status != Entry.Status.RUNNING:
            signals.call_ended.send(None, batch=batch, session=session, call=entry, exit_code=event.exit)
    if is_new:
        undo.entry_added(batch, session, entry)
    if entry.kind in (Entry.Kind.PROMPT, Entry.Kind.NOTE, Entry.Kind.STEP):
        deliveries.track(batch, session, entry, event.after)


def apply_arrival(batch: Batch, server: Server, stamp: int, session: Session, event: events.MessageArrived) -> None:
    entry = event.entry
    if not batch.entry(session.id, entry.key) and (id := deliveries.message_in(batch, session, entry, order_of(entry))):
        entry = entry.model_copy(update={"key": id})
    apply_entry(batch, server, stamp, session, entry)


def order_of(event: events.EntrySeen) -> int:
    return (event.at or clock.now()) * Entry.PLACES + min(event.place, Entry.PLACES - 1)


def describe_call(entry: Entry, event: events.EntrySeen, directory: str) -> None:
    """A call's input comes once. Its result may add a diff for each file."""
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
    gains_checklist = given is not None and given.checklist is not None and "checklist" not in entry.description
    if given and (gains_input or lacks_description or gains_checklist):
        has_all_diffs = given.files and all(file.diff for file in given.files) and not event.diff
        description = given.with_files([] if has_all_diffs else entry.call.files, directory)
    elif given and any(file.diff or file.content is not None for file in given.files):
        description = entry.call.with_files(given.files, directory)
    elif gains_input or gains_diff:
        entry.summary = entry.call.line
        return
    else:
        return
    entry.description = description.stored()
    entry.summary = description.line


def update_status_and_text(entry: Entry, event: events.EntrySeen, stamp: int, session: Session, limit: int) -> None:
    if event.status != "running":
        entry.status = event.status
        entry.ended_at = event.ended_at or event.at or clock.now()
        entry.ending = f"exit {event.exit}" if event.exit else entry.ending
    elif not entry.status:
        run_has_ended = stamp <= session.run_stamp and not session.running
        entry.status = Entry.Status.INTERRUPTED if run_has_ended else Entry.Status.RUNNING
    elif session.running and stamp >= session.run_stamp:
        entry.status = Entry.Status.RUNNING
        entry.cut_off_at = None
    if len(event.text) > entry.size or (event.text and event.status != "running"):
        entry.text = summaries.head_and_tail(event.text, limit)
        entry.size = len(event.text)
        if entry.kind != Entry.Kind.CALL and "\x1b" in entry.text:
            # Search reads this. In the text, a colour code's last letter joins the word that follows it.
            entry.summary = terminal.without_codes(entry.text)


def apply_binding(batch: Batch, server: Server, stamp: int, session: Session, event: events.ChildBound) -> None:
    call = batch.entry(session.id, event.call)
    if call and call.status == Entry.Status.RUNNING and bind(batch, call, event.child):
        save_change(batch, server, stamp, session, call)


def bind(batch: Batch, entry: Entry, child_id: str) -> bool:
    """Says whether it stored a binding. A call keeps the first child that was named for it."""
    if entry.kind != Entry.Kind.CALL or batch.child_of(entry):
        return False
    batch.bind(entry, child_id)
    return True


def record_outage(batch: Batch, session: Session) -> None:
    """Records on each open entry the time during which its server was out of reach."""
    for key in session.open_entries:
        if entry := batch.entry(session.id, key):
            entry.unseen_from = session.unreachable_since
            entry.unseen_until = clock.now()
            batch.save(entry)


def interrupt_open(batch: Batch, session: Session) -> None:
    """Once a run has ended, whatever it left running will never end."""
    for key in list(session.open_entries):
        if entry := batch.entry(session.id, key):
            entry.status = Entry.Status.INTERRUPTED
            entry.cut_off_at = max(session.ended_at, entry.unseen_until or 0)
            batch.save(entry)
            update_recent(session, entry)
    session.open_entries = {}


def save_change(batch: Batch, server: Server, stamp: int, session: Session, entry: Entry) -> None:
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
        session.last_words = summaries.ending(entry.text, limits.LAST_WORDS)
        session.last_words_order = entry.order
        for item in batch.pending(session.id) if session.requests else ():
            request_content.quote_step(batch, session, item)
    checklists.call_changed(session, entry)
    if child_id and (child := batch.session(child_id)):
        # The parent's page lists a child separately until the child is bound to a call.
        batch.redraw(child)
    update_recent(session, entry)
    if entry.kind == Entry.Kind.CALL:
        edits.call_changed(batch, server, session, entry)
    if entry.kind == Entry.Kind.CALL and session.requests:
        requests.call_changed(batch, server, stamp, session, entry)


def update_recent(session: Session, entry: Entry) -> None:
    """Keeps the latest few calls and errors, and the latest step, for the parent's page."""
    if entry.kind not in (Entry.Kind.CALL, Entry.Kind.ERROR, Entry.Kind.STEP):
        return
    summary = (entry.summary or entry.text)[:200] if entry.kind == Entry.Kind.ERROR else entry.summary
    latest = RecentEntry(entry.order, entry.key, entry.kind, entry.outcome, entry.name, summary)
    steps: list[RecentEntry] = []
    calls_and_errors: list[RecentEntry] = []
    for each in sorted([latest, *(other for other in session.recent_entries if other.key != latest.key)]):
        (steps if each.kind == "step" else calls_and_errors).append(each)
    session.recent = sorted(calls_and_errors[-RECENT_CALLS:] + steps[-1:])
