"""What a person does to a session: stop it, or write to it."""

from contextlib import suppress

from inbox import clock, limits, sources
from inbox.batch import Batch, writing
from inbox.models import Message, Session
from inbox.projection.sessions import clear_stop
from inbox.refusals import NotFound, NotTaken, Refusal, TooLarge


def own_session(batch: Batch, id: str) -> Session:
    session = batch.session(id)
    if session is None or session.deleted:
        raise NotFound("There is no such session.")
    return session


def stop(id: str) -> None:
    with writing() as batch:
        running = mark(batch, own_session(batch, id))
    try:
        for session in running:
            # A person's prompt may have cleared the mark meanwhile, and must not be interrupted.
            if Session.objects.filter(id=session.id, stopped_at__gt=0).exists():
                with suppress(sources.Gone):
                    session.server.source.interrupt(session.ref)
    except sources.SourceError as error:
        raise NotTaken(f"It has not stopped yet, but will once its server answers. {error}") from None


def mark(batch: Batch, top: Session) -> list[Session]:
    """Marks the subtree, so that the outbox interrupts whatever starts in it. Returns what runs now, top first."""
    members = batch.subtree(top)
    batch.load_messages(member.id for member in members)
    for member in members:
        member.stopped_at = clock.now()
        batch.save(member)
        for message in batch.messages(member.id):
            if message.state == "queued":
                message.state, message.reason = "cancelled", "The session was stopped first."
                batch.save(message)
    return [member for member in members if member.running]


def send_message(id: str, text: str, by: str) -> Message:
    if not text.strip():
        raise Refusal("Type a message first.")
    if len(text) > limits.PERSON_TEXT:
        raise TooLarge(f"A message holds at most {limits.PERSON_TEXT:,} characters.")
    with writing() as batch:
        session = own_session(batch, id)
        if session.stopped_at:
            clear_stop(batch, session)
        message = Message(session_id=id, author=by, text=text.replace("\r\n", "\n").strip())
        batch.save(message)
        session.opened_at = max(clock.now(), session.ended_at)
        batch.save(session)
        return message
