"""A person's decision on an item of our own. No server has to accept it, so it is one write."""

from inbox import limits
from inbox.control import holds
from inbox.control.stop_marks import mark_stopped
from inbox.decisions import rules
from inbox.lib.summaries import money
from inbox.models import InboxItem, Message, Session
from inbox.models.item import OUTCOMES
from inbox.projection import requests
from inbox.refusals import Refusal, TooLarge
from inbox.safeguards import budgets, loops
from inbox.store.batch import Batch
from inbox.store.lookups import existing_session
from inbox.talk import asks, reviews

RESOLUTIONS = {"tell": "it was told the way out", "stop": "it was stopped", "resume": "it was resumed"}


def decide(batch: Batch, item: InboxItem, action: str, by: str, text: str) -> None:
    session = existing_session(batch, item.session_id)
    if item.kind == "alert":
        decide_alert(batch, item, session, action, by, text)
    else:
        decide_message(batch, item, session, action, by, text)


def decide_alert(batch: Batch, item: InboxItem, session: Session, action: str, by: str, text: str) -> None:
    advice = RESOLUTIONS.get(action, "")
    if action == "raise":
        advice = f"the budget was raised to {money(budgets.raise_and_resume(batch, session, text, by))}"
    if action == "resume":
        budgets.resume(batch, session, by)
    requests.settle(batch, item, "dismissed", by, advice)
    if action == "stop":
        mark_stopped(batch, session, by)
    if action == "tell":
        loops.show_way_out(batch, session, wake=True)
    if item.detail["about"] == "talk":
        loops.reset_message_count(batch, session)


def decide_message(batch: Batch, item: InboxItem, session: Session, action: str, by: str, text: str) -> None:
    text = plain(text)
    limit = limits.SPAWN_PROMPT if item.kind == "spawn" else limits.AGENT_TEXT
    if len(text) > limit:
        raise TooLarge(f"That has {len(text):,} characters, and the limit is {limit:,}.")
    if action == "always":
        rules.set_policy(batch, session.project, "send" if item.kind == "message" else item.kind, "allow", by)
    if action in ("allow", "always"):
        approve(batch, item, action, by, text)
        return
    if action == "answer":
        if not text:
            raise Refusal("Type your answer first.")
        reviews.withdraw(batch, item, "cancelled", f"{by} answered it")
        batch.save(asks.reply(item, text, author=by))
    else:
        reviews.withdraw(batch, item, "declined", text)
        why = f": {text}" if text else "."
        reviews.tell_sender(batch, item, f"was {'declined' if action == 'deny' else 'dismissed'} by the user{why}")
    item.decision = {"action": action, "by": by} | ({"answers": [[text]]} if action == "answer" else {})
    requests.settle(batch, item, OUTCOMES[action], by, text if action in ("deny", "dismiss") else "")


def plain(text: str) -> str:
    """A browser rewrites every line break in a form, which is neither an edit nor more text."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def approve(batch: Batch, item: InboxItem, action: str, by: str, wording: str) -> None:
    message = batch.message(item.detail["message_id"])
    assert message
    item.detail["approved_by"], item.awaits_answer = by, True
    if wording and wording != plain(message.text):
        edit(batch, item, message, by, wording)
    message.under_review = False
    message.state, message.reason = holds.state_and_reason(message, existing_session(batch, message.session_id))
    batch.save(message)
    batch.save(item)
    reviews.show_hold(batch, message)
    record = approval_of(item) if item.kind == "ask" else item
    record.decision = {"action": action, "by": by}
    requests.settle(batch, record, "allowed", by, f"held, because {message.reason}" if message.state == "held" else "")


def edit(batch: Batch, item: InboxItem, message: Message, by: str, wording: str) -> None:
    message.text, message.author = wording, by
    item.detail["edited"] = wording
    item.summary = f"{item.detail['title']}: {wording}" if item.kind == "spawn" else wording
    # An asker is told with the answer, or with whatever else ends its question.
    if item.kind != "ask":
        reviews.tell_sender(batch, item, "was allowed, but not as you wrote it.")


def approval_of(ask: InboxItem) -> InboxItem:
    """An allowed ask stays open until it is answered, so the decision to allow it needs a record of its own."""
    return InboxItem(
        id=f"approval_{ask.id}",
        kind=ask.kind,
        session_id=ask.session_id,
        server_id=ask.server_id,
        summary=ask.summary,
        detail={key: value for key, value in ask.detail.items() if key != "held"},
        created_at=ask.created_at,
    )
