"""The entry point for every decision.

A decision on a request is stored before it is sent. That claims the request, so the first decision wins.
"""

import time
from collections.abc import Callable, Sequence

from inbox import clock, limits, sources
from inbox.decisions import answers as answering
from inbox.decisions import cascades, replies
from inbox.items import Action, Decision, Kind, Request, State
from inbox.models import InboxItem
from inbox.projection import requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotTaken, Refusal, TooLarge
from inbox.safeguards import remedies
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.talk import review_decisions

# How long a decision waits for an earlier one in the same session.
WAIT_SECONDS = 12

# What deciding does for each kind that Sessionsite raises itself. No source has to accept it, so it is one write.
CARRY_OUT: dict[str, Callable[[Batch, InboxItem, Decision], None]] = {
    Kind.ASK: review_decisions.decide,
    Kind.MESSAGE: review_decisions.decide,
    Kind.SPAWN: review_decisions.decide,
    Kind.ALERT: remedies.decide,
}


def decide(
    id: str, action: str, by: str, text: str = "", answers: list[list[str]] | None = None, also: Sequence[str] = ()
) -> InboxItem:
    """`also` names the requests that were shown on the same card, which get the same decision."""
    typed_answers = [value for values in answers or () for value in values]
    if len(text) + sum(map(len, typed_answers)) > limits.PERSON_TEXT:
        raise TooLarge(f"A decision holds at most {limits.PERSON_TEXT:,} characters.")
    item = inbox.item(id)
    chosen = open_action(item, action.strip().lower())
    if not item.is_a(Request):
        text = text or "\n".join(typed_answers)
        return decide_own_item(id, Decision(action=chosen, by=by, text=text.strip()))
    if chosen != Action.ANSWER:
        return decide_request(item, Decision(action=chosen, by=by, text=text.strip()), also)
    if answers is None and len(item.questions) == 1:
        answers = [[text]]
        text = ""
    cleaned = answering.clean(item.questions, answers or [])
    return decide_request(item, Decision(action=chosen, by=by, text=text.strip(), answers=cleaned), also)


def decide_own_item(id: str, decision: Decision) -> InboxItem:
    with writing() as batch:
        item = replies.item_for_update(batch, id)
        open_action(item, decision.action)
        CARRY_OUT[item.kind](batch, item, decision)
    return item


def decide_request(item: InboxItem, decision: Decision, also: Sequence[str]) -> InboxItem:
    if not item.server.up and not item.server.polls:
        # Behind a proxy, a dead server looks the same as a lost response. Check before anything is sent.
        try:
            item.server.probe()
        except sources.SourceError as error:
            raise NotTaken(f"Nothing was sent. {error}") from None
    replies.send_all(claim(item.id, decision, also))
    return inbox.item(item.id)


def open_action(item: InboxItem, action: str) -> Action:
    """Refuses an action that the item does not offer now."""
    if not item.pending or item.claimed:
        raise Conflict(f"Too late. {item.outcome}")
    if item.answer_where:
        raise Conflict(f"Nothing was sent. {item.answer_where}")
    if action in (Action.ALLOW, Action.ALWAYS) and not item.ready:
        raise Refusal("This cannot be allowed until the whole call has been loaded; try again in a moment.")
    if action not in item.actions:
        raise Refusal(f"“{action[:40]}” is not open for this item; choose one of: {', '.join(item.actions)}.")
    return Action(action)


def claim(id: str, decision: Decision, also: Sequence[str]) -> list[InboxItem]:
    """Returns the requests to reply to. One session's replies go one at a time, since one may settle others."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        with writing() as batch:
            first = batch.item(id)
            assert first
            first.server = batch.server(first.server_id)
            open_action(first, decision.action)
            items = [first, *identical_requests(batch, first, also)]
            first_in_session = {item.session_id: item for item in reversed(items)}
            batch.load_pending(first_in_session)
            if not any(other.claimed for session_id in first_in_session for other in batch.pending(session_id)):
                store_decision(batch, first, decision)
                for item in items[1:]:
                    store_decision(batch, item, along_with(first, decision))
                for item in first_in_session.values():
                    mark_cascade(batch, item)
                return [item for item in items if item.pending]
        if time.monotonic() > deadline:
            raise NotTaken("Nothing was sent: an earlier decision for this session is still on its way.")
        time.sleep(0.02)


def along_with(first: InboxItem, decision: Decision) -> Decision:
    """The decision for the card's other requests. Only the first needs to save a rule or create a grant."""
    action = Action.ALLOW if decision.action.outcome == State.ALLOWED else decision.action
    return decision.model_copy(update={"action": action, "along_with": first.id})


def identical_requests(batch: Batch, first: InboxItem, ids: Sequence[str]) -> list[InboxItem]:
    batch.load_items(ids)
    others = [other for id in dict.fromkeys(ids) if id != first.id and (other := batch.item(id))]
    root = existing_session(batch, first.session_id).root_id
    for other in others:
        asker = batch.session(other.session_id)
        if not first.fingerprint or other.fingerprint != first.fingerprint or not asker or asker.root_id != root:
            raise Refusal(f"{other.id} is not the same request in the same tree; decide it by itself.")
    return [other for other in others if other.pending and not other.claimed and not other.answer_where]


def store_decision(batch: Batch, item: InboxItem, decision: Decision) -> None:
    item.parsed_decision = decision
    item.resend_at = clock.now() + replies.CLAIM_LIFETIME
    item.server = batch.server(item.server_id)
    batch.save(item)
    if item.server.polls:
        # This source fetches the decision, so storing it is all that there is to do.
        requests.take_effect(batch, item)


def mark_cascade(batch: Batch, item: InboxItem) -> None:
    """Marks the requests that the server will settle along with this one."""
    assert item.parsed_decision
    for other in batch.adopt_items(cascades.also_settled(item, item.parsed_decision.action)):
        other.cause_id = item.id
        batch.save(other)
