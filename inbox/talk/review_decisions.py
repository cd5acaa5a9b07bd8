"""What a person's decision on an ask, a message or a spawn does."""

from inbox.control import holds
from inbox.items import Action, Ask, Decision, Review, State
from inbox.models import InboxItem, Message
from inbox.models.policy import Effect
from inbox.projection import requests
from inbox.refusals import Refusal, TooLarge
from inbox.store.batch import Batch
from inbox.store.lookups import existing_session
from inbox.talk import asks, policies, reviews


def decide(batch: Batch, item: InboxItem, decision: Decision) -> None:
    session = existing_session(batch, item.session_id)
    review = item.content_as(Review)
    text = with_plain_line_breaks(decision.text)
    if len(text) > review.text_limit:
        raise TooLarge(f"That has {len(text):,} characters, and the limit is {review.text_limit:,}.")
    # The text is stored where it ends up: as the new wording, the answer or the reason.
    decision = Decision(action=decision.action, by=decision.by)
    match decision.action:
        case Action.ALWAYS:
            policies.set_policy(batch, session.project, review.tool, Effect.ALLOW, decision.by)
            approve(batch, item, decision, text)
        case Action.ALLOW:
            approve(batch, item, decision, text)
        case Action.ANSWER:
            answer(batch, item, decision.by, text)
        case _:
            refuse(batch, item, decision, text)


def with_plain_line_breaks(text: str) -> str:
    """A browser rewrites every line break in a form, which is neither an edit nor more text."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def answer(batch: Batch, ask: InboxItem, by: str, text: str) -> None:
    if not text:
        raise Refusal("Type your answer first.")
    reviews.withdraw(batch, ask, Message.State.CANCELLED, f"{by} answered it")
    batch.save(asks.reply(ask, text, author=by))
    ask.parsed_decision = Decision(action=Action.ANSWER, by=by, answers=[[text]])
    requests.settle(batch, ask, State.ANSWERED, by)


def refuse(batch: Batch, item: InboxItem, decision: Decision, reason: str) -> None:
    reviews.withdraw(batch, item, Message.State.DECLINED, reason)
    refused = "declined" if decision.action == Action.DENY else "dismissed"
    ending = f": {reason}" if reason else "."
    reviews.tell_sender(batch, item, f"was {refused} by the user{ending}")
    item.parsed_decision = decision
    requests.settle(batch, item, decision.action.outcome, decision.by, reason)


def approve(batch: Batch, item: InboxItem, decision: Decision, wording: str) -> None:
    review = item.content_as(Review)
    message = batch.message(review.message_id)
    assert message
    review.approved_by = decision.by
    item.content = review
    item.awaits_answer = True
    if wording and wording != with_plain_line_breaks(message.text):
        edit(batch, item, message, decision.by, wording)
    record = approval_of(item) if item.is_a(Ask) else item
    message.under_review = False
    message.state, message.reason = holds.state_and_reason(message, existing_session(batch, message.session_id))
    batch.save(message)
    batch.save(item)
    reviews.show_hold(batch, message)
    record.parsed_decision = decision
    reason = f"held, because {message.reason}" if message.state == Message.State.HELD else ""
    requests.settle(batch, record, State.ALLOWED, decision.by, reason)


def edit(batch: Batch, item: InboxItem, message: Message, by: str, wording: str) -> None:
    message.text = wording
    message.author = by
    review = item.content_as(Review)
    review.edited = wording
    item.content = review
    item.summary = review.summary
    # An asker learns of the edit with the answer, or with whatever else ends its question.
    if not item.is_a(Ask):
        reviews.tell_sender(batch, item, "was allowed, but not as you wrote it.")


def approval_of(ask: InboxItem) -> InboxItem:
    """An allowed ask stays open until it is answered, so the decision to allow it needs a record of its own."""
    approval = InboxItem(
        id=f"approval_{ask.id}",
        session_id=ask.session_id,
        server_id=ask.server_id,
        summary=ask.summary,
        created_at=ask.created_at,
    )
    approval.content = ask.content.model_copy()
    return approval
