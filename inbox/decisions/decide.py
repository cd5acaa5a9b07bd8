"""A decision is claimed, stored, and only then sent. The first one wins."""

import time
from collections.abc import Sequence

from inbox import clock, limits, sources
from inbox.decisions import answers as answering
from inbox.decisions import replies, review
from inbox.models import InboxItem
from inbox.models.item import OUTCOMES, REQUESTS
from inbox.projection import requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotTaken, Refusal, TooLarge
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session

TURN_SECONDS = 12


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
            check(item := replies.to_change(batch, id), action)
            typed = text or "\n".join(value for values in answers or () for value in values)
            review.decide(batch, item, action, by, typed.replace("\r\n", "\n").strip())
        return item
    decision: dict = {"action": action, "by": by, "text": text.strip()}
    if action == "answer":
        if answers is None and len(item.questions) == 1:
            answers, decision["text"] = [[text]], ""
        decision["answers"] = answering.clean(item.questions, answers or [])
    if not item.server.up and not item.server.is_agent:
        # Through a proxy a dead server looks like a lost answer, so find out before there is one to lose.
        try:
            item.server.probe()
        except sources.SourceError as error:
            raise NotTaken(f"Nothing was sent. {error}") from None
    replies.send_all(claim(id, decision, also))
    return inbox.item(id)


def check(item: InboxItem, action: str) -> None:
    if not item.pending or item.claimed:
        raise Conflict(f"Too late. {item.outcome}")
    if action in ("allow", "always") and not item.ready:
        raise Refusal("This cannot be allowed until the whole call has been loaded; try again in a moment.")
    if action not in item.actions:
        raise Refusal(f"“{action[:40]}” is not open for this item; choose one of: {', '.join(item.actions)}.")


def claim(id: str, decision: dict, also: Sequence[str]) -> list[InboxItem]:
    """Waits its turn in its session, since one reply may settle the session's other requests."""
    deadline = time.monotonic() + TURN_SECONDS
    while True:
        with writing() as batch:
            first = batch.item(id)
            assert first
            check(first, decision["action"])
            items = [first, *alike(batch, first, also)]
            first_in_session = {item.session_id: item for item in reversed(items)}
            batch.load_pending(first_in_session)
            if not any(other.claimed for session_id in first_in_session for other in batch.pending(session_id)):
                take(batch, first, decision)
                for item in items[1:]:
                    take(batch, item, along_with(first, decision))
                for item in first_in_session.values():
                    note_cascade(batch, item)
                return [item for item in items if item.pending]
        if time.monotonic() > deadline:
            raise NotTaken("Nothing was sent: an earlier decision for this session is still on its way.")
        time.sleep(0.02)


def along_with(first: InboxItem, decision: dict) -> dict:
    """What Always saves, or a grant, is needed only once, so the others are plainly allowed."""
    action = "allow" if OUTCOMES[decision["action"]] == "allowed" else decision["action"]
    return decision | {"action": action, "with": first.id}


def alike(batch: Batch, first: InboxItem, ids: Sequence[str]) -> list[InboxItem]:
    batch.load_items(ids)
    others = [other for id in dict.fromkeys(ids) if id != first.id and (other := batch.item(id))]
    root = existing_session(batch, first.session_id).root_id
    for other in others:
        asker = batch.session(other.session_id)
        if not first.fingerprint or other.fingerprint != first.fingerprint or not asker or asker.root_id != root:
            raise Refusal(f"{other.id} is not the same request in the same tree; decide it by itself.")
    return [other for other in others if other.pending and not other.claimed]


def take(batch: Batch, item: InboxItem, decision: dict) -> None:
    item.decision, item.resend_at = decision, clock.now() + replies.CLAIM_LIFE
    item.server = batch.server(item.server_id)
    batch.save(item)
    if item.server.is_agent:
        # It fetches the decision, so storing it is all that there is to do.
        requests.take_effect(batch, item)


def note_cascade(batch: Batch, item: InboxItem) -> None:
    """Marks the requests that the server will settle along with this one."""
    for other in batch.adopt_items(inbox.also_settled(item, item.decision["action"])):
        other.cause_id = item.id
        batch.save(other)
