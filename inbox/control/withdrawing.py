"""Takes back a message that its session has not read."""

from inbox import sources
from inbox.control import signals
from inbox.models import Message
from inbox.models.message import UNSENT
from inbox.refusals import Conflict, NotFound, NotTaken
from inbox.store.batch import writing


def withdraw(message_id: str, by: str) -> None:
    message = Message.objects.select_related("session__server").filter(id=message_id).first()
    if message is None:
        raise NotFound("There is no such message.")
    try:
        server = message.session.server
        recallable = message.state == Message.State.DELIVERED and server.supports(sources.Recalling)
        recalled = recallable and server.require(sources.Recalling).recall(message.session.ref, message.id)
    except sources.SourceError as error:
        raise NotTaken(f"It was not withdrawn. {error}") from None
    with writing() as batch:
        message = batch.message(message_id)
        assert message
        if message.state not in (*UNSENT, Message.State.FAILED) and not recalled:
            raise Conflict(
                "Too late: it is in the session's transcript." if message.order else f"It is {message.state}."
            )
        signals.withdrawing_message.send(None, batch=batch, message=message, by=by)
        message.state = Message.State.CANCELLED
        message.reason = f"{by} withdrew it"
        message.owes_result = False
        batch.save(message)
