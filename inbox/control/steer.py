"""What a person does to a session: stop it, or write to it."""

from inbox import clock, limits
from inbox.control import interrupts
from inbox.models import Message, Session
from inbox.projection import presence
from inbox.projection.sessions import clear_stop, mark_stopped
from inbox.refusals import Conflict, NotFound, NotTaken, Refusal, TooLarge
from inbox.safeguards import loops
from inbox.store.batch import Batch, writing


def own_session(batch: Batch, id: str) -> Session:
    session = batch.session(id)
    if session is None or session.deleted:
        raise NotFound("There is no such session.")
    return session


def stop(id: str, by: str) -> None:
    with writing() as batch:
        members = mark_stopped(batch, own_session(batch, id), by)
        presence.end_silent(batch, members)
        due = interrupts.claim(batch, members)
    if failures := interrupts.send(due, members):
        raise NotTaken(f"It has not stopped yet, but will once its server answers. {failures[0]}")
    interrupts.wait_for_unblocking(members[0].root_id)


def check_text(text: str) -> None:
    if not text.strip():
        raise Refusal("Type a message first.")
    if len(text) > limits.PERSON_TEXT:
        raise TooLarge(f"A message holds at most {limits.PERSON_TEXT:,} characters.")


def send_message(id: str, text: str, by: str) -> Message:
    check_text(text)
    with writing() as batch:
        return write(batch, own_session(batch, id), text, by)


def write(batch: Batch, session: Session, text: str, by: str) -> Message:
    if not batch.server(session.server_id).followed:
        raise Conflict("Nothing was sent: this session's server is no longer followed.")
    step_in(batch, session)
    message = Message(session_id=session.id, author=by, text=text.replace("\r\n", "\n").strip())
    batch.save(message)
    session.opened_at = max(clock.now(), session.ended_at)
    batch.save(session)
    return message


def step_in(batch: Batch, session: Session) -> None:
    """A person's word lifts a stop, and lets the tree's agents talk again."""
    if session.stopped_at:
        clear_stop(batch, session)
    if (root := batch.session(session.root_id)) and root.agent_messages:
        loops.reset_message_count(batch, root)


def wake(message_id: str) -> None:
    with writing() as batch:
        message = batch.message(message_id)
        if message is None or message.state != "delivered":
            raise Conflict("That message no longer lies unread.")
        step_in(batch, own_session(batch, message.session_id))
        message.wake, message.woken, message.delivered_at = True, False, 1
        batch.save(message)


def disposition(message: Message, target: Session) -> tuple[str, str]:
    """Whether an unsent message may go now, as its state and the reason."""
    if message.under_review:
        return "held", "it waits for review"
    if message.over_limit:
        return "held", "its sender's tree has sent too many messages"
    if target.stopped_at and not message.from_person:
        return "held", "a person has stopped that session"
    # A reply to it could take the place of the subagent's result.
    intrudes = message.sender_id and message.kind != Message.Kind.SPAWN and target.waits_until < clock.now()
    if intrudes and target.parent_id and target.running:
        return "held", "that subagent is running, and gets it when its run ends"
    return "queued", ""
