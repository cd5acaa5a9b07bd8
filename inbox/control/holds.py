"""The reasons for which the outbox holds a message back."""

from inbox import clock
from inbox.models import Message, Session


def state_and_reason(message: Message, target: Session) -> tuple[str, str]:
    """Whether an unsent message may go now, as its state and the reason."""
    if message.under_review:
        return Message.State.HELD, "it waits for review"
    if message.over_limit:
        return Message.State.HELD, "its sender's tree has sent too many messages"
    if target.stopped_at and not message.from_person:
        return Message.State.HELD, "a person has stopped that session"
    # A reply to it could take the place of the subagent's result.
    intrudes = message.sender_id and message.kind != Message.Kind.SPAWN and target.waits_until < clock.now()
    if intrudes and target.parent_id and target.running:
        return Message.State.HELD, "that subagent is running, and gets it when its run ends"
    return Message.State.QUEUED, ""
