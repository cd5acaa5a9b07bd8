"""The reasons for which the outbox holds a message back."""

from inbox import clock
from inbox.models import Message, Session


def state_and_reason(message: Message, target: Session) -> tuple[str, str]:
    """Queued if an unsent message may go now. Otherwise held, with the reason."""
    if message.under_review:
        return Message.State.HELD, "it waits for review"
    if message.over_limit:
        return Message.State.HELD, "its sender's tree has sent too many messages"
    if target.stopped_at and not message.from_person:
        return Message.State.HELD, "a person has stopped that session"
    from_agent = message.sender_id and message.kind != Message.Kind.SPAWN
    target_is_waiting = target.waits_until >= clock.now()
    # A running subagent's reply to the message could take the place of its result.
    if from_agent and target.parent_id and target.running and not target_is_waiting:
        return Message.State.HELD, "that subagent is running, and gets it when its run ends"
    return Message.State.QUEUED, ""
