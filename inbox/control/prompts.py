"""Queues a person's prompts for the outbox."""

from inbox import clock, limits
from inbox.control import signals, steering
from inbox.control.stop_marks import clear_stop
from inbox.models import Message, Session
from inbox.queries import trees
from inbox.refusals import Conflict, Refusal, TooLarge
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session


def check_text(text: str) -> None:
    if not text.strip():
        raise Refusal("Type a message first.")
    if len(text) > limits.PERSON_TEXT:
        raise TooLarge(f"A message holds at most {limits.PERSON_TEXT:,} characters.")


def send_message(id: str, text: str, by: str, agent: str = "", model: str = "") -> Message:
    check_text(text)
    agent, model = agent.strip(), model.strip()
    if agent or model:
        agent, model = steering.checked(steering.choices(trees.session(id)), agent, model)
    with writing() as batch:
        return queue(batch, existing_session(batch, id), text, by, agent, model)


def queue(batch: Batch, session: Session, text: str, by: str, agent: str = "", model: str = "") -> Message:
    server = batch.server(session.server_id)
    if not server.followed:
        raise Conflict("Nothing was sent: this session's server is no longer followed.")
    if not server.takes_messages:
        raise Conflict("Nothing was sent: this session's source takes no messages.")
    if session.obstacle:
        raise Conflict(f"Nothing was sent. {session.obstacle}")
    lift_restrictions(batch, session)
    message = Message(
        session_id=session.id, author=by, text=text.replace("\r\n", "\n").strip(), agent=agent, model=model
    )
    batch.save(message)
    session.opened_at = max(clock.now(), session.ended_at)
    batch.save(session)
    return message


def lift_restrictions(batch: Batch, session: Session) -> None:
    """Lifts the session's stop, and lets its tree's agents message each other again."""
    if session.stopped_at:
        clear_stop(batch, session)
    signals.person_stepped_in.send(None, batch=batch, session=session)


def wake(message_id: str) -> None:
    """Has the outbox start a run in the idle session that has not read this message."""
    with writing() as batch:
        message = batch.message(message_id)
        if message is None or message.state != Message.State.DELIVERED:
            raise Conflict("That message no longer lies unread.")
        lift_restrictions(batch, existing_session(batch, message.session_id))
        message.wake = True
        message.wake_requested = True
        message.wake_attempted = False
        batch.save(message)
