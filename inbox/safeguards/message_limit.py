"""Lifts the limit on messages between a tree's agents. `inbox/talk/messages.py` counts those messages."""

from inbox import limits
from inbox.items.alert import Subject
from inbox.models import Message, Session
from inbox.safeguards import alerts
from inbox.store.batch import Batch


def reset(batch: Batch, root: Session) -> None:
    """A person has stepped in, so the tree's agents may talk again."""
    if root.agent_messages > limits.TREE_MESSAGES:
        alerts.clear(batch, root, Subject.MESSAGE_LIMIT, "a person wrote to the tree")
        senders = [member.id for member in batch.subtree(root)]
        for message in batch.adopt_messages(Message.objects.filter(state=Message.State.HELD, sender_id__in=senders)):
            message.over_limit = False
            batch.save(message)
    root.agent_messages = 0
    root.agent_messages_since = 0
    batch.save(root)
