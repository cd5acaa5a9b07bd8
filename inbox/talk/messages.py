"""What agents say to each other. Each tool returns the text that the calling model reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from inbox import clock, limits
from inbox.control import holds
from inbox.control.stop_marks import mark_stopped
from inbox.items import Action, Ask, Decision, Review, Send, State
from inbox.items.alert import Subject
from inbox.models import InboxItem, Message, Session
from inbox.projection import requests
from inbox.refusals import Refusal
from inbox.safeguards import alerts
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.talk import asks, peers, policies, reviews

END_TURN = "Your tree has sent too many messages, and a person has been told. Send no more; end your turn now."
BLOCKED = " Your parent is blocked on you, and reads nothing until you end. Do not wait for a reply."


class ToolResult(NamedTuple):
    # What the model reads.
    text: str
    # The question that the call asked, for a program that waits for its answer.
    ask_id: str | None = None


def checked_text(text: str, what: str, limit: int = limits.AGENT_TEXT) -> str:
    if not text.strip():
        raise Refusal(f"The {what} is empty. Pass its text.")
    if len(text) > limit:
        raise Refusal(f"The {what} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    return text.strip()


@contextmanager
def writing_as(caller_id: str) -> Iterator[tuple[Batch, Session]]:
    """A batch for one tool call. Past the message limit a refused call counts too, so that a loop of them ends."""
    try:
        with writing() as batch:
            yield batch, existing_session(batch, caller_id)
    except Refusal:
        with writing() as batch:
            caller = existing_session(batch, caller_id)
            if batch.root_of(caller).agent_messages > limits.TREE_MESSAGES:
                count_message(batch, caller)
        raise


def count_message(batch: Batch, caller: Session) -> bool:
    """Counts one more message for the caller's tree, and returns whether the tree is past its limit."""
    root = batch.root_of(caller)
    root.agent_messages = root.agent_messages + 1
    root.agent_messages_since = root.agent_messages_since or clock.now()
    batch.save(root)
    summary = (
        f"Its agents have sent more than {limits.TREE_MESSAGES} messages with no word from a person, "
        "so further ones are held."
    )
    if root.agent_messages == limits.TREE_MESSAGES + 1:
        alerts.raise_alert(batch, root, Subject.MESSAGE_LIMIT, f"{summary} Dismiss this to let them through.")
    elif root.agent_messages >= 2 * limits.TREE_MESSAGES and not root.stopped_at:
        mark_stopped(batch, root, "the limit on messages")
        alerts.raise_alert(
            batch,
            root,
            Subject.MESSAGE_LIMIT,
            f"{summary} They kept on, so the tree was stopped. Write to it to go on.",
        )
    return root.agent_messages > limits.TREE_MESSAGES


def needs_review(caller: Session, tool: str) -> bool:
    if caller.stopped_at:
        raise Refusal(f"You have been stopped by {caller.stopped_by}. End your turn now.")
    policy = policies.effect_for(caller.project, tool)
    if policy == "deny":
        raise Refusal(f"The user has denied site_{tool} in this project. Do not try again; carry on without it.")
    return policy == "review"


def post(batch: Batch, caller: Session, target_id: str, kind: str, text: str, review: bool) -> Message:
    message = Message(session_id=target_id, kind=kind, text=text, sender_id=caller.id, sender_title=caller.name)
    message.under_review = review
    message.over_limit = count_message(batch, caller)
    message.state, message.reason = holds.state_and_reason(message, existing_session(batch, target_id))
    batch.save(message)
    return message


def open_item(batch: Batch, caller: Session, message: Message, kind: type[Review], **own_fields: str) -> InboxItem:
    """`own_fields` are those that only this kind has."""
    target = existing_session(batch, message.session_id)
    review = kind(text=message.text, message_id=message.id, target_id=target.id, target_title=target.name, **own_fields)
    item = InboxItem(
        id=message.id.replace("msg_", f"{review.kind}_", 1),
        session_id=caller.id,
        server_id=caller.server_id,
        summary=review.summary,
        awaits_answer=not message.under_review,
    )
    item.content = review
    message.item_id = item.id
    batch.save(item)
    reviews.show_hold(batch, message)
    return item


def delivery_status(message: Message) -> str:
    if message.over_limit:
        return f"It is held. {END_TURN}"
    if message.under_review:
        return "It is held until the user has reviewed it. Do not send it again."
    return f"It is held: {message.reason}." if message.state == Message.State.HELD else "It is on its way."


def open_asks(batch: Batch, caller: Session) -> list[Ask]:
    return [ask for item in batch.pending(caller.id) if (ask := item.content_if(Ask))]


def ask(caller_id: str, session: str, question: str) -> ToolResult:
    with writing_as(caller_id) as (batch, caller):
        question = checked_text(question, "question")
        review = needs_review(caller, "ask")
        target_id = peers.resolve(caller, session, "ask")
        asks.expire_overdue(batch, batch.pending(caller.id))
        unanswered = [ask for ask in open_asks(batch, caller) if ask.target_id == target_id]
        if any(ask.text.casefold().split() == question.casefold().split() for ask in unanswered):
            raise Refusal("You have asked that already, and it is still unanswered. Call site_wait, or carry on.")
        if len(unanswered) >= limits.OPEN_ASKS:
            raise Refusal(
                f"That session has {limits.OPEN_ASKS} unanswered questions of yours. Call site_wait, or carry on."
            )
        message = post(batch, caller, target_id, Message.Kind.ASK, question, review)
        item = open_item(batch, caller, message, Ask)
        then = "" if message.over_limit else " The answer comes as a message: carry on, or call site_wait."
        return ToolResult(
            f"Question {item.id} is for session {target_id}. {delivery_status(message)}{then}", ask_id=item.id
        )


def answer(caller_id: str, reply_to: str, text: str) -> str:
    with writing_as(caller_id) as (batch, caller):
        text = checked_text(text, "answer")
        item = batch.item(reply_to.strip())
        message = batch.message(item.content_as(Ask).message_id) if item and item.is_a(Ask) else None
        if (
            not item
            or not message
            or message.session_id != caller.id
            or message.state in (Message.State.HELD, Message.State.DECLINED)
        ):
            raise Refusal("No question to you has that replyTo. Copy it exactly from the question that you received.")
        if not item.pending or asks.overdue(item):
            by = " by the user" if item.decided_by and item.parsed_decision and item.parsed_decision.by else ""
            ended = "expired" if item.pending else item.state
            raise Refusal(f"That question is closed: it was {ended}{by} already. Do not answer it; carry on.")
        reply = asks.reply(item, text, sender_id=caller.id, sender_title=caller.name, wake=False)
        batch.save(reply)
        item.parsed_decision = Decision(action=Action.ANSWER, answers=[[text]])
        requests.settle(batch, item, State.ANSWERED, caller.name)
        return f"Your answer is for session {item.session_id}, which reads it at its next step."


def send(caller_id: str, session: str, text: str) -> str:
    with writing_as(caller_id) as (batch, caller):
        text = checked_text(text, "message")
        review = needs_review(caller, "send")
        target = existing_session(batch, peers.resolve(caller, session, "send"))
        message = post(
            batch, caller, target.id, Message.Kind.SEND, text, review and caller.id not in target.ancestor_ids
        )
        if message.under_review:
            open_item(batch, caller, message, Send)
        return f"Your message is for session {target.id}. {delivery_status(message)}"


def report(caller_id: str, text: str) -> str:
    with writing_as(caller_id) as (batch, caller):
        text = checked_text(text, "message")
        if not caller.parent_id:
            raise Refusal("You are a top-level session and have no parent. Say it to the user in your answer instead.")
        parent = existing_session(batch, caller.parent_id)
        message = post(batch, caller, parent.id, Message.Kind.REPORT, text, review=False)
        then = BLOCKED if caller.id in parent.awaited_ids else ""
        return f"Your report is for session {parent.id}, and the user can see it now. {delivery_status(message)}{then}"


def begin_wait(caller_id: str) -> bool:
    """Even a running subagent gets messages while it waits. Returns whether any message can still come."""
    with writing_as(caller_id) as (batch, caller):
        over = batch.root_of(caller).agent_messages > limits.TREE_MESSAGES and count_message(batch, caller)
        caller.waits_until = clock.now() + limits.WAIT_SECONDS * clock.SECOND
        batch.save(caller)
        batch.topics.add("outbox")
        if not over:
            return True
        asked = [batch.message(ask.message_id) for ask in open_asks(batch, caller)]
        return any(message and message.state != Message.State.HELD for message in (*asked, *batch.messages(caller.id)))


def end_wait(caller_id: str) -> None:
    with writing() as batch:
        if caller := batch.session(caller_id):
            caller.waits_until = 0
            batch.save(caller)
