"""Permissions and questions. Only the server that listed one can end it, and a decision is never undone."""

from inbox import clock, events, summaries
from inbox.batch import Batch
from inbox.models import Entry, InboxItem, Server, Session
from inbox.models.item import OUTCOMES, REQUESTS
from inbox.projection import grants
from inbox.refusals import Refusal


def elsewhere(batch: Batch, item: InboxItem) -> str:
    return "its agent" if batch.server(item.server_id).is_agent else "OpenCode"


def find(batch: Batch, server: Server, session: Session, id: str) -> InboxItem:
    item = batch.item(id) or InboxItem(id=id, session_id=session.id, server_id=server.id, state="")
    if item.session_id != session.id or item.kind not in ("", *REQUESTS):
        raise Refusal(f"The id {id} is taken by another request.", "id")
    return item


def seen(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSeen) -> None:
    item = find(batch, server, session, event.id)
    call = batch.entry(session.id, event.call) if event.call else None
    # Expiry is our inference, drawn from events that a slow stream may have delivered late.
    revived = item.state == "expired" and stamp > item.heard and session.running and not (call and call.ended_at)
    if item.kind and (server.is_agent or not revived):
        return
    if not item.kind:
        describe(item, session, event)
        item.created_at = event.at or (call.at if call else clock.now())
    if revived or not item.state:
        item.state, item.server_id, item.heard = "pending", server.id, stamp
        item.decision, item.reason, item.decided_at = {}, "", 0
    batch.save(item)
    if call:
        read_call(batch, stamp, item, call)
    elif item.call and not server.is_agent:
        session.behind = True
    if item.pending and (item.call or item.kind == "permission") and stamp <= session.run_heard and not session.running:
        settle(batch, item, "expired", reason="its run has ended", stamp=session.run_heard)
    grants.consider(batch, server, session, item)


def describe(item: InboxItem, session: Session, event: events.RequestSeen) -> None:
    item.kind, item.call = event.kind, event.call or ""
    if event.kind == "question":
        item.detail = {"questions": [question.model_dump() for question in event.questions]}
        item.summary = " ".join(question.text for question in event.questions if not question.hidden)
    else:
        item.detail = event.model_dump(include={"action", "resources", "always", "diff"})
        item.detail |= {"tool": event.action, "input": event.input or {}}
        item.ready = not event.call
        item.summary = summaries.of_request(event.action, event.input or {}, event.resources)


def settled(batch: Batch, server: Server, stamp: int, session: Session, event: events.RequestSettled) -> None:
    # One that we never saw is stored too, so that an older snapshot cannot bring it back.
    item = find(batch, server, session, event.id)
    # OpenCode 2 cancels a form when its run is interrupted, as it does when a person dismisses it.
    state = "expired" if event.state == "dismissed" and session.stopped_at and not item.decision else event.state
    if item.server_id == server.id and item.state in ("", "pending", "expired") and item.state != state:
        settle_as_told(batch, item, state, stamp)
        if event.answers and not item.decision:
            item.decision = {"action": "answer", "answers": event.answers, "by": elsewhere(batch, item)}


def settle_as_told(batch: Batch, item: InboxItem, state: str, stamp: int) -> None:
    """Credits the outcome to our own decision if it agrees with it, and else to the server's own UI."""
    cause = batch.item(item.cause_id) if item.cause_id else None
    if OUTCOMES.get(item.decision.get("action")) == state:
        settle(batch, item, state, item.decision["by"], item.decision.get("text", ""), stamp)
        item.cause_id = ""
    elif cause and OUTCOMES.get(cause.decision.get("action")) == state:
        item.decision = {}
        settle(batch, item, state, cause.decision["by"], f"along with {summaries.line(cause.summary)}", stamp)
    else:
        item.decision, item.cause_id = {}, ""
        settle(batch, item, state, "" if state == "expired" else elsewhere(batch, item), stamp=stamp)


def settle(batch: Batch, item: InboxItem, state: str, by: str = "", reason: str = "", stamp: int = 0) -> None:
    if state == "expired" and item.blocks and (session := batch.session(item.session_id)) and session.stopped_at:
        reason = f"its session was stopped by {session.stopped_by}"
    if state == "denied" and item.call and (call := batch.entry(item.session_id, item.call)):
        call.ending = "denied"
        batch.save(call)
    item.state, item.decided_by, item.reason = state, by, reason
    item.decided_at, item.heard = clock.now(), max(item.heard, stamp or clock.stamp())
    batch.save(item)


def call_changed(batch: Batch, server: Server, stamp: int, session: Session, call: Entry) -> None:
    for item in batch.pending(session.id):
        if item.call == call.key:
            read_call(batch, stamp, item, call)
            grants.consider(batch, server, session, item)


def read_call(batch: Batch, stamp: int, item: InboxItem, call: Entry) -> None:
    """A request's patterns are not the command, so the card takes the whole input from the call."""
    if not item.ready and call.name and call.loaded:
        item.detail |= {"tool": call.name, "input": call.input}
        item.summary = summaries.of_request(call.name, call.input, item.detail["resources"])
        item.ready = True
        batch.save(item)
    if item.pending and not item.claimed and call.ended_at:
        if call.status == "completed":
            settle_as_told(batch, item, "allowed" if item.kind == "permission" else "answered", stamp)
        else:
            gone(batch, item, stamp, "its tool call has ended")


def run_ended(batch: Batch, server: Server, stamp: int, session: Session) -> None:
    if session.requests:
        for item in batch.pending(session.id):
            # A form that no call waits for may stand on an idle session.
            tied = item.call or item.kind == "permission"
            if item.blocks and tied and not item.claimed and item.server_id == server.id:
                gone(batch, item, stamp, "its run has ended")


def listed(batch: Batch, server: Server, stamp: int, event: events.Listed) -> None:
    pending = InboxItem.objects.filter(state="pending", server=server, kind__in=REQUESTS, heard__lt=stamp)
    for item in batch.adopt_items(pending):
        if item.pending and not item.claimed and item.id not in event.requests:
            gone(batch, item, stamp, "its server no longer lists it")


def gone(batch: Batch, item: InboxItem, stamp: int, reason: str) -> None:
    """It ended and we did not hear how. Its server's word, if that still comes, replaces this."""
    settle(batch, item, "expired", reason=reason, stamp=stamp)
