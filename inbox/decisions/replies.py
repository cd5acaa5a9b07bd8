"""Sends a claimed decision to its server, and finishes a claim whose answer was lost."""

import time
from itertools import islice

from inbox import clock, projection, sources
from inbox.decisions import grants
from inbox.models import Grant, InboxItem
from inbox.models.item import OUTCOMES
from inbox.projection import requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotTaken, Refusal
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.store.rows import having

DEFAULT_REASONS = {
    "deny": "The user denied this. Do not try it again; carry on another way, or say what you need.",
    "dismiss": "The user dismissed this question. Carry on with your best judgement.",
}
# Longer than any one call to a server may take.
CLAIM_LIFE = 25 * clock.SECOND
RENEW_CLAIMS_AFTER = 5 * clock.SECOND


def send_all(items: list[InboxItem]) -> None:
    renewed_at = clock.now()
    for index, item in enumerate(items):
        if clock.now() - renewed_at > RENEW_CLAIMS_AFTER:
            renewed_at = clock.now()
            renew_claims(items[index:])
        try:
            # An earlier reply may have settled it along the way.
            if index == 0 or inbox.item(item.id).claimed:
                send(item)
        except sources.Gone:
            outcome = lost(item.id).outcome
            if len(items) == 1:
                raise Conflict(f"Too late. {outcome}") from None
        except (sources.Unreachable, sources.Rejected) as error:
            release(*(unsent.id for unsent in items[index:]))
            if index:
                raise NotTaken(f"Only {index} of {len(items)} were settled. The rest were not sent. {error}") from None
            if error.status == 400:
                raise Refusal(str(error)) from None
            raise NotTaken(f"Nothing was sent. {error}") from None
        except sources.SourceError as error:
            check_again(*(unconfirmed.id for unconfirmed in items[index:]))
            raise NotTaken(f"OpenCode did not confirm it; it is sent again if it is still needed. {error}") from None


def send(item: InboxItem) -> None:
    action = item.decision["action"]
    text = item.decision["text"] or DEFAULT_REASONS.get(action, "")
    reply = "allow" if action in grants.ACTIONS else action
    decision = sources.Decision(item.id, item.kind, reply, text, item.decision.get("answers", []), item.questions)
    item.server.source.reply(item.session.ref, decision)
    with writing() as batch:
        own = to_change(batch, item.id)
        # The stream may have settled it first.
        own.decision = own.decision | item.decision
        requests.take_effect(batch, own)


def renew_claims(items: list[InboxItem]) -> None:
    """Or the outbox would take them for a crashed sender's, and send them as well."""
    with writing():
        waiting = InboxItem.objects.filter(id__in=[item.id for item in items])
        waiting.update(resend_at=clock.now() + CLAIM_LIFE)


def check_again(*ids: str) -> None:
    with writing() as batch:
        batch.load_items(ids)
        for id in ids:
            to_change(batch, id).resend_at = 0
        batch.topics.add("outbox")


def to_change(batch: Batch, id: str) -> InboxItem:
    """The batch's own copy, already marked to be written."""
    item = batch.item(id)
    assert item
    batch.save(item)
    return item


def release(*ids: str) -> None:
    with writing() as batch:
        batch.load_items(ids)
        for id in ids:
            if (item := to_change(batch, id)).pending:
                item.decision = {}
        for other in batch.adopt_items(having(InboxItem, "cause_id", ids, inbox.PENDING)):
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
        item = to_change(batch, id)
        # The stream told of someone else's decision while ours was on its way, and we took it for ours.
        if grant := Grant.objects.filter(id=item.decision.get("grant_id")).first():
            batch.remove(grant)
        item.decision = {}
        if item.pending:
            requests.settle(batch, item, "expired", reason="it was no longer pending in OpenCode")
        elif item.state != "expired":
            requests.settle_as_reported(batch, item, item.state, 0)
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
        item = to_change(batch, item.id)
        if not item.claimed:
            return
        call = batch.entry(item.session_id, item.call)
        # OpenCode 1 goes on listing a request whose call was aborted.
        if not live or (call and call.status != "running"):
            outcome = OUTCOMES[item.decision["action"]]
            expected = ("failed",) if outcome in ("denied", "dismissed") else ("running", "completed")
            if call and call.status in expected:
                requests.settle_as_reported(batch, item, outcome, 0)
            else:
                requests.settle(batch, item, "expired", reason="outcome unknown")
            return
        asker = existing_session(batch, item.session_id)
        # While the server was out of reach, the grant may have been revoked or have run out.
        if item.decision.get("with") == "grant" and not grants.covering(batch, asker, item):
            item.decision = {}
            return
        item.resend_at = clock.now() + CLAIM_LIFE
    try:
        send(item)
    except sources.Gone:
        # What settled it may have been our own first try, so the claim stands and the call's fate decides.
        check_again(item.id)
        raise
    except sources.Rejected:
        release(item.id)
    except sources.SourceError:
        check_again(item.id)
        raise
