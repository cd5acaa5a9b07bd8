"""A decision is claimed, stored, and only then sent. The first one wins."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from inbox import answers as answering
from inbox import clock, limits, projection, sources
from inbox.actions import review, rules, steer
from inbox.batch import Batch, writing
from inbox.events import Question
from inbox.models import InboxItem
from inbox.models.item import OUTCOMES, REQUESTS
from inbox.projection import grants, requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotTaken, Refusal, TooLarge

DEFAULT_REASONS = {
    "deny": "The user denied this. Do not try it again; carry on another way, or say what you need.",
    "dismiss": "The user dismissed this question. Carry on with your best judgement.",
}
# Longer than any one call to a server may take.
CLAIM_LIFE = 25 * clock.SECOND


def decide(
    id: str, action: str, by: str, text: str = "", answers: list[list[str]] | None = None, also: Sequence[str] = ()
) -> InboxItem:
    """`also` names the requests that were shown on the same card, which get the same decision."""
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
    if not item.server.up and not item.server.is_agent:
        # Through a proxy a dead server looks like a lost answer, so find out before there is one to lose.
        try:
            sources.probe(item.server.url, item.server.password)
        except sources.SourceError as error:
            raise NotTaken(f"Nothing was sent. {error}") from None
    send_all(claim(id, decision, also))
    return inbox.item(id)


def send_all(items: list[InboxItem]) -> None:
    for index, item in enumerate(items):
        try:
            # An earlier reply may have settled it along the way.
            if index == 0 or inbox.item(item.id).claimed:
                send(item)
        except Conflict:
            if len(items) == 1:
                raise
        except Refusal as refusal:
            for unsent in items[index + 1 :]:
                release(unsent.id)
            if index:
                raise NotTaken(f"Only {index} of {len(items)} were settled. For the rest: {refusal}") from None
            raise


def check(item: InboxItem, action: str) -> None:
    if not item.pending or item.claimed:
        raise Conflict(f"Too late. {item.outcome}")
    if action in ("allow", "always") and not item.ready:
        raise Refusal("This cannot be allowed until the whole call has been loaded; try again in a moment.")
    if action not in item.actions:
        raise Refusal(f"“{action[:40]}” is not open for this item; choose one of: {', '.join(item.actions)}.")


def questions(item: InboxItem) -> list[Question]:
    return [Question.model_validate(question) for question in item.detail.get("questions", ())]


def claim(id: str, decision: dict, also: Sequence[str]) -> list[InboxItem]:
    """Waits its turn in its session, since one reply may settle the session's other requests."""
    deadline = time.monotonic() + 12
    while True:
        with writing() as batch:
            first = batch.item(id)
            assert first
            check(first, decision["action"])
            items = [first, *alike(batch, first, also)]
            batch.load_pending(item.session_id for item in items)
            if not any(other.claimed for item in items for other in batch.pending(item.session_id)):
                for item in items:
                    # What Always saves, or a grant, is needed only once.
                    allows = OUTCOMES[decision["action"]] == "allowed"
                    take(
                        batch,
                        item,
                        decision
                        if item is first
                        else decision | {"with": id} | ({"action": "allow"} if allows else {}),
                    )
                return [item for item in items if item.pending]
        if time.monotonic() > deadline:
            raise NotTaken("Nothing was sent: an earlier decision for this session is still on its way.")
        time.sleep(0.02)


def alike(batch: Batch, first: InboxItem, ids: Sequence[str]) -> list[InboxItem]:
    others = batch.adopt_items(InboxItem.objects.filter(id__in=set(ids) - {first.id}))
    root = steer.own_session(batch, first.session_id).root_id
    for other in others:
        asker = batch.session(other.session_id)
        if not first.likeness or other.likeness != first.likeness or not asker or asker.root_id != root:
            raise Refusal(f"{other.id} is not the same request in the same tree; decide it by itself.")
    return [other for other in others if other.pending and not other.claimed]


def take(batch: Batch, item: InboxItem, decision: dict) -> None:
    item.decision, item.resend_at = decision, clock.now() + CLAIM_LIFE
    batch.save(item)
    if item.server.is_agent:
        # It fetches the decision, so storing it is all that there is to do.
        accepted(batch, item, decision)
    for other in batch.adopt_items(inbox.also_settled(item, decision["action"])):
        other.cause_id = item.id
        batch.save(other)


def accepted(batch: Batch, item: InboxItem, decision: dict) -> None:
    action, by = decision["action"], decision["by"]
    requests.settle(batch, item, OUTCOMES[action], by, decision["text"])
    if action in rules.GRANTS:
        rules.grant(batch, item, steer.own_session(batch, item.session_id), action, by)


def send(item: InboxItem, again: bool = False) -> None:
    action = item.decision["action"]
    text = item.decision["text"] or DEFAULT_REASONS.get(action, "")
    reply = "allow" if action in rules.GRANTS else action
    decision = sources.Decision(item.id, item.kind, reply, text, item.decision.get("answers", []), questions(item))
    try:
        item.server.source.reply(item.session.ref, decision)
    except sources.Gone:
        # What settled it may have been our own first try, so the claim stands and the call's fate decides.
        if again:
            check_again(item.id)
            return
        raise Conflict(f"Too late. {lost(item.id).outcome}") from None
    except (sources.Unreachable, sources.Rejected) as error:
        release(item.id)
        if error.status == 400:
            raise Refusal(str(error)) from None
        raise NotTaken(f"Nothing was sent. {error}") from None
    except sources.SourceError as error:
        check_again(item.id)
        raise NotTaken(f"OpenCode did not confirm it; it is sent again if it is still needed. {error}") from None
    with writing() as batch:
        accepted(batch, own(batch, item.id), item.decision)


def check_again(id: str) -> None:
    with writing() as batch:
        own(batch, id).resend_at = 0
        batch.topics.add("outbox")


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
        asker = steer.own_session(batch, item.session_id)
        # While the server was out of reach, the grant may have been revoked or have run out.
        if item.decision.get("with") == "grant" and not grants.covering(batch, asker, item):
            item.decision = {}
            return
        item.resend_at = clock.now() + CLAIM_LIFE
    with suppress(Refusal):
        send(item, again=True)
