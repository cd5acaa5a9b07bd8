"""Permissions and questions. Only the server that listed one can end it, and a decision is never undone."""

from inbox import calls, clock, events, sources
from inbox.items import REQUESTS, Action, Decision, Kind, Permission, Questions, Request, State
from inbox.lib import summaries
from inbox.models import Entry, InboxItem, Server, Session
from inbox.projection import signals
from inbox.refusals import Refusal
from inbox.sources.arguments import guess_description
from inbox.store.batch import Batch


def elsewhere(batch: Batch, item: InboxItem) -> str:
    return batch.server(item.server_id).source.name


def find(batch: Batch, server: Server, session: Session, id: str) -> InboxItem:
    item = batch.item(id) or InboxItem(id=id, session_id=session.id, server_id=server.id)
    if item.session_id != session.id or item.kind not in (Kind.UNSEEN_REQUEST, *REQUESTS):
        raise Refusal(f"The id {id} is taken by another request.", "id")
    return item


def seen(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSeen) -> None:
    if event.always and not server.supports(sources.Always):
        event = event.model_copy(update={"always": []})
    is_new = batch.item(event.id) is None
    item = find(batch, server, session, event.id)
    unseen = item.kind == Kind.UNSEEN_REQUEST
    call = batch.entry(session.id, event.call) if event.call else None
    # Expiry is our inference, drawn from events that a slow stream may have delivered late.
    revived = item.state == State.EXPIRED and stamp > item.stamp and session.running and not (call and call.ended_at)
    outdated = is_outdated(item) and item.server_id == server.id
    if not unseen and not ((revived or outdated) and server.supports(sources.Snapshots)):
        return
    if outdated:
        describe(item, session, event)
        item.fingerprint = ""
    if unseen:
        describe(item, session, event)
        item.created_at = event.at or (call.at if call else clock.now())
    if revived or is_new:
        item.state = State.PENDING
        item.server_id = server.id
        item.stamp = stamp
        item.parsed_decision = None
        item.reason = ""
        item.decided_at = 0
    batch.save(item)
    if call:
        read_call(batch, stamp, session, item, call)
    elif not item.call:
        quote_step(batch, session, item)
    elif server.supports(sources.Transcripts):
        session.needs_transcript = True
    if item.pending and ends_with_run(server, item) and stamp <= session.run_stamp and not session.running:
        settle(batch, item, State.EXPIRED, reason="its run has ended", stamp=session.run_stamp)
    signals.request_updated.send(None, batch=batch, server=server, session=session, item=item)


def is_outdated(item: InboxItem) -> bool:
    """Version 0.1.0 stored only part of a request, so one that still waits is read again from its server."""
    return item.blocks and item.content_as(Request).is_partial


def describe(item: InboxItem, session: Session, event: events.RequestSeen) -> None:
    item.call = event.call or ""
    if event.kind == Kind.QUESTION:
        show(item, Questions(questions=event.questions, title=event.title, message=event.message, extra=event.extra))
        return
    arguments = event.input or {}
    description = event.description or guess_description(arguments)
    description = description.with_files(calls.files_in(event.diff), session.directory)
    permission = Permission(
        **event.model_dump(include={"action", "resources", "always", "message", "extra"}),
        tool=event.action,
        input=arguments,
        description=description,
        diff=event.diff or "\n".join(file.diff for file in description.files),
        is_edit=bool(description.files),
    )
    show(item, permission)
    item.ready = not event.call


def show(item: InboxItem, request: Permission | Questions) -> None:
    item.content = request
    item.summary = request.summary


def add_call(permission: Permission, call: Entry, directory: str) -> None:
    """A request's patterns are not the command, so the card takes the whole input from the call."""
    own = permission.input.items()
    permission.request_input = {name: value for name, value in own if (name, value) not in call.input.items()}
    permission.tool = call.name
    permission.input = call.input
    requested = permission.description
    permission.description = call.call.with_files(requested.files, directory)
    if permission.request_input and requested.summary:
        permission.description.summary = requested.summary
        permission.is_inner_call = True


def quote_step(batch: Batch, session: Session, item: InboxItem) -> None:
    """Puts the agent's words on the card, but only those of the step that asks. Earlier ones explain something else."""
    recent = session.recent_entries
    step_order = max((entry.order for entry in recent if entry.kind == Entry.Kind.STEP), default=0)
    if not item.blocks or (step_order and not item.call):
        return
    # Where a source reports no steps, each call that has ended closes one.
    ended_calls = [
        entry.order for entry in recent if entry.kind == Entry.Kind.CALL and entry.outcome != Entry.Status.RUNNING
    ]
    since = step_order or max([session.started_at * Entry.PLACES, *ended_calls])
    words = session.last_words if session.last_words_order >= since else ""
    request = item.content_as(Request)
    if words != request.words:
        request.words = words
        item.content = request
        batch.save(item)


def settled(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSettled) -> None:
    # One that we never saw is stored too, so that an older snapshot cannot bring it back.
    item = find(batch, server, session, event.id)
    # A source may cancel a question when its run is interrupted, as it does when a person dismisses it.
    state = (
        State.EXPIRED
        if event.state == State.DISMISSED and session.stopped_at and not item.parsed_decision
        else event.state
    )
    if item.server_id == server.id and item.state in (State.PENDING, State.EXPIRED) and item.state != state:
        settle_as_reported(batch, item, state, stamp)
        if event.answers and not item.parsed_decision:
            item.parsed_decision = Decision(action=Action.ANSWER, answers=event.answers, by=elsewhere(batch, item))


def settle_as_reported(batch: Batch, item: InboxItem, state: str, stamp: int) -> None:
    """Credits the outcome to our own decision if it agrees with it, and else to the server's own UI."""
    cause = batch.item(item.cause_id) if item.cause_id else None
    own_decision = item.parsed_decision
    cause_decision = cause.parsed_decision if cause else None
    if own_decision and own_decision.action.outcome == state:
        take_effect(batch, item, stamp)
        item.cause_id = ""
    elif cause and cause_decision and cause_decision.action.outcome == state:
        item.parsed_decision = None
        settle(batch, item, state, cause_decision.by, f"along with {summaries.line(cause.summary)}", stamp)
    else:
        item.parsed_decision = None
        item.cause_id = ""
        settle(batch, item, state, "" if state == State.EXPIRED else elsewhere(batch, item), stamp=stamp)


def take_effect(batch: Batch, item: InboxItem, stamp: int = 0) -> None:
    """Carries out the item's decision, however we learned that its server took it. A repeat adds nothing."""
    decision = item.parsed_decision
    assert decision
    settle(batch, item, decision.action.outcome, decision.by, decision.text, stamp)
    signals.decision_accepted.send(None, batch=batch, item=item)


def settle(batch: Batch, item: InboxItem, state: str, by: str = "", reason: str = "", stamp: int = 0) -> None:
    if state == State.EXPIRED and item.blocks and (session := batch.session(item.session_id)) and session.stopped_at:
        reason = f"its session was stopped by {session.stopped_by}"
    if state == State.DENIED and item.call and (call := batch.entry(item.session_id, item.call)):
        call.ending = "denied"
        batch.save(call)
    item.state, item.decided_by, item.reason = state, by, reason
    item.decided_at, item.stamp = clock.now(), max(item.stamp, stamp or clock.stamp())
    batch.save(item)


def call_changed(batch: Batch, server: Server, stamp: int, session: Session, call: Entry) -> None:
    for item in batch.pending(session.id):
        if item.call == call.key:
            read_call(batch, stamp, session, item, call)
            signals.request_updated.send(None, batch=batch, server=server, session=session, item=item)


def read_call(batch: Batch, stamp: int, session: Session, item: InboxItem, call: Entry) -> None:
    if not item.ready and call.name and call.loaded:
        permission = item.content_as(Permission)
        add_call(permission, call, session.directory)
        show(item, permission)
        item.ready = True
        batch.save(item)
    quote_step(batch, session, item)
    if item.pending and not item.claimed and call.ended_at:
        if call.status == Entry.Status.COMPLETED:
            settle_as_reported(batch, item, item.content_as(Request).outcome_if_call_completes, stamp)
        else:
            gone(batch, item, stamp, "its tool call has ended")


def ends_with_run(server: Server, item: InboxItem) -> bool:
    """A request that no call waits for may stand on an idle session."""
    return bool(item.call) or (item.is_a(Permission) and server.source.permissions_end_with_run)


def run_ended(batch: Batch, server: Server, stamp: int, session: Session) -> None:
    if session.requests:
        for item in batch.pending(session.id):
            if item.blocks and ends_with_run(server, item) and not item.claimed and item.server_id == server.id:
                gone(batch, item, stamp, "its run has ended")


def listed(batch: Batch, server: Server, stamp: int, event: events.Listed) -> None:
    pending = InboxItem.objects.filter(state=State.PENDING, server=server, kind__in=REQUESTS, stamp__lt=stamp)
    for item in batch.adopt_items(pending):
        if item.pending and not item.claimed and item.id not in event.requests:
            gone(batch, item, stamp, "its server no longer lists it")


def gone(batch: Batch, item: InboxItem, stamp: int, reason: str) -> None:
    """It ended and we did not hear how. Its server's word, if that still comes, replaces this."""
    settle(batch, item, State.EXPIRED, reason=reason, stamp=stamp)
