"""Permissions and questions. Only the server that listed a request can end it, and a decision is never undone."""

from inbox import clock, events, sources
from inbox.items import REQUESTS, Action, Decision, Kind, Permission, Request, State
from inbox.lib import summaries
from inbox.models import Entry, InboxItem, Server, Session
from inbox.projection import request_content, signals
from inbox.refusals import Refusal
from inbox.store.batch import Batch


def source_name(batch: Batch, item: InboxItem) -> str:
    return batch.server(item.server_id).source.name


def find(batch: Batch, server: Server, session: Session, id: str) -> InboxItem:
    item = batch.item(id) or InboxItem(id=id, session_id=session.id, server_id=server.id)
    if item.session_id != session.id or item.kind not in (Kind.UNSEEN_REQUEST, *REQUESTS):
        raise Refusal(f"The id {id} is taken by another request.", "id")
    return item


def apply_request(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSeen) -> None:
    if event.always and not server.supports(sources.Always):
        event = event.model_copy(update={"always": []})
    is_new = batch.item(event.id) is None
    item = find(batch, server, session, event.id)
    unseen = item.kind == Kind.UNSEEN_REQUEST
    call = batch.entry(session.id, event.call) if event.call else None
    # We infer expiry from events that a slow stream may have delivered late, so a newer report undoes it.
    revived = item.state == State.EXPIRED and stamp > item.stamp and session.running and not (call and call.ended_at)
    partial = is_partial(item) and item.server_id == server.id
    if not unseen and not ((revived or partial) and server.supports(sources.Snapshots)):
        return
    if partial:
        request_content.describe(item, session, event)
        item.fingerprint = ""
    if unseen:
        request_content.describe(item, session, event)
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
        request_content.quote_step(batch, session, item)
    elif server.supports(sources.Transcripts):
        session.needs_transcript = True
    if item.pending and ends_with_run(server, item) and stamp <= session.run_stamp and not session.running:
        settle(batch, item, State.EXPIRED, reason="its run has ended", stamp=session.run_stamp)
    signals.request_updated.send(None, batch=batch, server=server, session=session, item=item)


def apply_update(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestUpdated) -> None:
    item = batch.item(event.id)
    if not item or not item.is_a(Request):
        return
    if event.answer_where and item.pending and event.answer_where != item.answer_where:
        item.content = item.content.model_copy(update={"answer_where": event.answer_where})
        batch.save(item)
    if event.call and not item.call:
        item.call = event.call
        batch.save(item)
        request_content.quote_step(batch, session, item)


def is_partial(item: InboxItem) -> bool:
    """Version 0.1.0 stored only part of a request, so one that still waits is read again from its server."""
    return item.blocks and item.content_as(Request).is_partial


def apply_outcome(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSettled) -> None:
    # A request that we never saw is stored too, so that an older snapshot cannot bring it back.
    item = find(batch, server, session, event.id)
    # A source may cancel a question when its run is interrupted, as it does when a person dismisses it.
    cancelled_by_stop = event.state == State.DISMISSED and session.stopped_at and not item.parsed_decision
    state = State.EXPIRED if cancelled_by_stop else event.state
    if item.server_id == server.id and item.state in (State.PENDING, State.EXPIRED) and item.state != state:
        settle_as_reported(batch, item, state, stamp)
        if event.answers and not item.parsed_decision:
            item.parsed_decision = Decision(action=Action.ANSWER, answers=event.answers, by=source_name(batch, item))


def settle_as_reported(batch: Batch, item: InboxItem, state: str, stamp: int) -> None:
    """Credits the outcome to our own decision if the two agree, and otherwise to the source's own interface."""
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
        settle(batch, item, state, "" if state == State.EXPIRED else source_name(batch, item), stamp=stamp)


def take_effect(batch: Batch, item: InboxItem, stamp: int = 0) -> None:
    """Carries out the item's decision, however we learned that its server accepted it. A repeat adds nothing."""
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
    item.state = state
    item.decided_by = by
    item.reason = reason
    item.decided_at = clock.now()
    item.stamp = max(item.stamp, stamp or clock.stamp())
    batch.save(item)


def call_changed(batch: Batch, server: Server, stamp: int, session: Session, call: Entry) -> None:
    for item in batch.pending(session.id):
        if item.call == call.key:
            read_call(batch, stamp, session, item, call)
            signals.request_updated.send(None, batch=batch, server=server, session=session, item=item)


def read_call(batch: Batch, stamp: int, session: Session, item: InboxItem, call: Entry) -> None:
    if not item.ready and call.name and call.loaded:
        permission = item.content_as(Permission)
        request_content.add_call(permission, call, session.directory)
        request_content.set_content(item, permission)
        item.ready = True
        batch.save(item)
    request_content.quote_step(batch, session, item)
    if item.pending and not item.claimed and call.ended_at:
        if call.status == Entry.Status.COMPLETED:
            settle_as_reported(batch, item, item.content_as(Request).outcome_if_call_completes, stamp)
        else:
            expire(batch, item, stamp, "its tool call has ended")


def ends_with_run(server: Server, item: InboxItem) -> bool:
    """A request that no call waits for may stay pending on an idle session."""
    return bool(item.call) or (item.is_a(Permission) and server.source.permissions_end_with_run)


def expire_with_run(batch: Batch, server: Server, stamp: int, session: Session) -> None:
    if session.requests:
        for item in batch.pending(session.id):
            if item.blocks and ends_with_run(server, item) and not item.claimed and item.server_id == server.id:
                expire(batch, item, stamp, "its run has ended")


def expire_unlisted(batch: Batch, server: Server, stamp: int, event: events.Listed) -> None:
    pending = InboxItem.objects.filter(state=State.PENDING, server=server, kind__in=REQUESTS, stamp__lt=stamp)
    for item in batch.adopt_items(pending):
        if item.pending and not item.claimed and item.id not in event.requests:
            expire(batch, item, stamp, "its server no longer lists it")


def expire(batch: Batch, item: InboxItem, stamp: int, reason: str) -> None:
    """For a request that ended with an unknown outcome. If its server reports the outcome later, that wins."""
    settle(batch, item, State.EXPIRED, reason=reason, stamp=stamp)
