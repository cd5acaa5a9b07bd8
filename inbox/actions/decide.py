"""A decision is claimed, stored, and only then sent. The first one wins."""

import time
from contextlib import suppress
from itertools import islice

from inbox import answers as answering
from inbox import clock, limits, projection, sources
from inbox.actions import review
from inbox.batch import Batch, writing
from inbox.events import Question
from inbox.models import InboxItem
from inbox.models.item import OUTCOMES, REQUESTS
from inbox.projection import requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotFound, NotTaken, Refusal, TooLarge

DEFAULT_REASONS = {
    "deny": "The user denied this. Do not try it again; carry on another way, or say what you need.",
    "dismiss": "The user dismissed this question. Carry on with your best judgement.",
}
# Longer than any one call to a server may take.
CLAIM_LIFE = 25 * clock.SECOND


def decide(id: str, action: str, by: str, text: str = "", answers: list[list[str]] | None = None) -> InboxItem:
    if len(text) + sum(len(value) for values in answers or () for value in values) > limits.PERSON_TEXT:
        raise TooLarge(f"A decision holds at most {limits.PERSON_TEXT:,} characters.")
    item = inbox.item(id)
    action = action.strip().lower()
    check(item, action)
    if item.kind not in REQUESTS:
        with writing() as batch:
            check(item := own(batch, id), action)
            typed = text or "\n".join(value for values in answers or () for value in values)
            review.decide(batch, item, action, by, typed.replace("\r\n", "\n").strip())
        return item
    decision: dict = {"action": action, "by": by, "text": text.strip()}
    if action == "answer":
        if answers is None and len(questions(item)) == 1:
            answers, decision["text"] = [[text]], ""
        decision["answers"] = answering.clean(questions(item), answers or [])
    if item.server.is_agent:
        # It fetches the decision, so storing it is all that there is to do.
        with writing() as batch:
            check(item := own(batch, id), action)
            item.decision = decision
            requests.settle(batch, item, OUTCOMES[action], by, decision["text"])
        return item
    if not item.server.up:
        # Through a proxy a dead server looks like a lost answer, so find out before there is one to lose.
        try:
            sources.probe(item.server.url, item.server.password)
        except sources.SourceError as error:
            raise NotTaken(f"Nothing was sent. {error}") from None
    send(claim(id, decision))
    return inbox.item(id)


def check(item: InboxItem, action: str) -> None:
    if not item.pending or item.claimed:
        raise Conflict(f"Too late. {item.outcome}")
    if action in ("allow", "always") and not item.ready:
        raise Refusal("This cannot be allowed until the whole call has been loaded; try again in a moment.")
    if action not in item.actions:
        raise Refusal(f"“{action[:40]}” is not open for this item; choose one of: {', '.join(item.actions)}.")


def questions(item: InboxItem) -> list[Question]:
    return [Question.model_validate(question) for question in item.detail.get("questions", ())]


def claim(id: str, decision: dict) -> InboxItem:
    """Waits its turn in its session, since one reply may settle the session's other requests."""
    deadline = time.monotonic() + 12
    while True:
        with writing() as batch:
            item = batch.item(id)
            if item is None:
                raise NotFound("There is no such item.")
            check(item, decision["action"])
            if not any(other.claimed for other in batch.pending(item.session_id)):
                item.decision, item.resend_at = decision, clock.now() + CLAIM_LIFE
                batch.save(item)
                for other in batch.adopt_items(inbox.also_settled(item, decision["action"])):
                    other.cause_id = item.id
                    batch.save(other)
                return item
        if time.monotonic() > deadline:
            raise NotTaken("Nothing was sent: an earlier decision for this session is still on its way.")
        time.sleep(0.02)


def send(item: InboxItem) -> None:
    action = item.decision["action"]
    text = item.decision["text"] or DEFAULT_REASONS.get(action, "")
    decision = sources.Decision(item.id, item.kind, action, text, item.decision.get("answers", []), questions(item))
    try:
        item.server.source.reply(item.session.ref, decision)
    except sources.Gone:
        raise Conflict(f"Too late. {lost(item.id).outcome}") from None
    except (sources.Unreachable, sources.Rejected) as error:
        release(item.id)
        if error.status == 400:
            raise Refusal(str(error)) from None
        raise NotTaken(f"Nothing was sent. {error}") from None
    except sources.SourceError as error:
        with writing() as batch:
            own(batch, item.id).resend_at = 0
            batch.topics.add("outbox")
        raise NotTaken(f"OpenCode did not confirm it; it is sent again if it is still needed. {error}") from None
    with writing() as batch:
        requests.settle(batch, own(batch, item.id), OUTCOMES[action], item.decision["by"], item.decision["text"])


def own(batch: Batch, id: str) -> InboxItem:
    item = batch.item(id)
    assert item
    batch.save(item)
    return item


def release(id: str) -> None:
    with writing() as batch:
        if (item := own(batch, id)).pending:
            item.decision = {}
        for other in batch.adopt_items(InboxItem.objects.filter(state="pending", cause_id=id)):
            other.cause_id = ""
            batch.save(other)


def lost(id: str) -> InboxItem:
    """The server no longer had the request, so whatever settled it was not our reply."""
    # The stream is about to say what did, and the loser should be told.
    deadline = time.monotonic() + 1
    while inbox.item(id).pending and time.monotonic() < deadline:
        time.sleep(0.02)
    release(id)
    with writing() as batch:
        item = own(batch, id)
        item.decision = {}
        if item.pending:
            requests.settle(batch, item, "expired", reason="it was no longer pending in OpenCode")
        elif item.state != "expired":
            requests.settle_as_told(batch, item, item.state, 0)
        return item


def resume(item: InboxItem) -> None:
    """Finishes a claim whose sender timed out or crashed."""
    source, session = item.server.source, item.session.ref
    try:
        live = source.is_pending(session, item.id)
        for page in islice(source.transcript(session), 1):
            projection.apply(item.server, page)
    except sources.Gone:
        live = False
    with writing() as batch:
        item = own(batch, item.id)
        if not item.claimed:
            return
        call = batch.entry(item.session_id, item.call)
        # OpenCode 1 goes on listing a request whose call was aborted.
        if not live or (call and call.status != "running"):
            outcome = OUTCOMES[item.decision["action"]]
            went_on = call and call.status in ("running", "completed")
            if call and (call.status == "failed" if outcome in ("denied", "dismissed") else went_on):
                requests.settle_as_told(batch, item, outcome, 0)
            else:
                requests.settle(batch, item, "expired", reason="outcome unknown")
            return
        item.resend_at = clock.now() + CLAIM_LIFE
    with suppress(Refusal):
        send(item)
