"""Sends a claimed decision to its server, and recovers when the server's response was lost."""

import time
from itertools import islice

from inbox import clock, projection, sources
from inbox.decisions import grants
from inbox.items import Action, State
from inbox.models import Entry, Grant, InboxItem
from inbox.projection import requests
from inbox.queries import inbox
from inbox.refusals import Conflict, NotTaken, Refusal
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.store.rows import having

DEFAULT_REASONS = {
    Action.DENY: "The user denied this. Do not try it again; carry on another way, or say what you need.",
    Action.DISMISS: "The user dismissed this question. Carry on with your best judgement.",
}
# Longer than any one call to a server may take.
CLAIM_LIFETIME = 25 * clock.SECOND
RENEW_CLAIMS_AFTER = 5 * clock.SECOND


def send_all(items: list[InboxItem]) -> None:
    renewed_at = clock.now()
    for index, item in enumerate(items):
        if clock.now() - renewed_at > RENEW_CLAIMS_AFTER:
            renewed_at = clock.now()
            renew_claims(items[index:])
        try:
            # The reply to an earlier item may have settled this one too.
            if index == 0 or inbox.item(item.id).claimed:
                send(item)
        except sources.Gone:
            outcome = settled_elsewhere(item.id).outcome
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
            name = item.server.source.name
            raise NotTaken(f"{name} did not confirm it; it is sent again if it is still needed. {error}") from None


def send(item: InboxItem) -> None:
    decision = item.parsed_decision
    assert decision
    text = decision.text or DEFAULT_REASONS.get(decision.action, "")
    action = Action.ALLOW if decision.action.creates_grant else decision.action
    reply = sources.Decision(item.id, item.kind, action.value, text, decision.answers, item.questions)
    item.server.require(sources.ConnectedSource).reply(item.session.ref, reply)
    with writing() as batch:
        stored = item_for_update(batch, item.id)
        # The event stream may have settled the item already and created its grant. Keep that grant's id.
        grant_id = stored.parsed_decision.grant_id if stored.parsed_decision else None
        stored.parsed_decision = decision.model_copy(update={"grant_id": grant_id})
        requests.take_effect(batch, stored)


def renew_claims(items: list[InboxItem]) -> None:
    """Extends the claims, or the outbox would assume that we had crashed, and send the decisions a second time."""
    with writing():
        waiting = InboxItem.objects.filter(id__in=[item.id for item in items])
        waiting.update(resend_at=clock.now() + CLAIM_LIFETIME)


def check_again(*ids: str) -> None:
    """Has the outbox find out at once whether these decisions arrived."""
    with writing() as batch:
        batch.load_items(ids)
        for id in ids:
            item_for_update(batch, id).resend_at = 0
        batch.topics.add("outbox")


def item_for_update(batch: Batch, id: str) -> InboxItem:
    """The batch's own copy, already marked to be written."""
    item = batch.item(id)
    assert item
    batch.save(item)
    return item


def release(*ids: str) -> None:
    """Drops decisions that did not reach their server, so that the items can be decided again."""
    with writing() as batch:
        batch.load_items(ids)
        for id in ids:
            if (item := item_for_update(batch, id)).pending:
                item.parsed_decision = None
        for other in batch.adopt_items(having(InboxItem, "cause_id", ids, inbox.PENDING)):
            other.cause_id = ""
            batch.save(other)


def settled_elsewhere(id: str) -> InboxItem:
    """The server no longer had the request, so whatever settled it was not our reply."""
    # The event stream is about to report who settled it, which the person who was too late should see.
    deadline = time.monotonic() + 1
    while inbox.item(id).pending and time.monotonic() < deadline:
        time.sleep(0.02)
    release(id)
    with writing() as batch:
        item = item_for_update(batch, id)
        # If the other decision had the same outcome, it was mistaken for ours, and may have created our grant.
        grant_id = item.parsed_decision.grant_id if item.parsed_decision else None
        if grant_id and (grant := Grant.objects.filter(id=grant_id).first()):
            batch.remove(grant)
        item.parsed_decision = None
        if item.pending:
            reason = f"it was no longer pending in {batch.server(item.server_id).source.name}"
            requests.settle(batch, item, State.EXPIRED, reason=reason)
        elif item.state != State.EXPIRED:
            requests.settle_as_reported(batch, item, item.state, 0)
        return item


def resume(item: InboxItem) -> None:
    """Finishes a claim whose sender timed out or crashed."""
    server = item.server
    session = item.session.ref
    try:
        # Where we cannot ask, the decision is sent again. A reply to a request that has ended does no harm.
        live = not server.supports(sources.Snapshots) or server.require(sources.Snapshots).is_pending(session, item.id)
        if server.supports(sources.Transcripts):
            for page in islice(server.require(sources.Transcripts).transcript(session), 1):
                projection.apply(item.server, page)
    except sources.Gone:
        live = False
    with writing() as batch:
        item = item_for_update(batch, item.id)
        decision = item.parsed_decision
        if not (item.pending and decision):
            return
        call = batch.entry(item.session_id, item.call)
        # A source may go on listing a request whose call was aborted.
        if not live or (call and call.status != Entry.Status.RUNNING):
            outcome = decision.action.outcome
            expected = ("failed",) if outcome in (State.DENIED, State.DISMISSED) else ("running", "completed")
            if call and call.status in expected:
                requests.settle_as_reported(batch, item, outcome, 0)
            else:
                requests.settle(batch, item, State.EXPIRED, reason="outcome unknown")
            return
        asker = existing_session(batch, item.session_id)
        # While the server was out of reach, the grant may have been revoked or have run out.
        if decision.by_grant and not grants.covering(batch, asker, item):
            item.parsed_decision = None
            return
        item.resend_at = clock.now() + CLAIM_LIFETIME
    try:
        send(item)
    except sources.Gone:
        # Our own first attempt may have settled the request. Keep the claim: the tool call's status will show the
        # outcome.
        check_again(item.id)
        raise
    except sources.Rejected:
        release(item.id)
    except sources.SourceError:
        check_again(item.id)
        raise
