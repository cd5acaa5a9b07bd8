"""Recognizes the prompts that a person types in a source's own interface."""

from inbox import events
from inbox.models import Entry, Session
from inbox.store.batch import Batch

# How many of a parent's latest calls are searched for the one that prompted its child.
CALLS_SEARCHED = 500


def typed_since(batch: Batch, session: Session, prompt: events.Prompted, since: int) -> bool:
    """Whether a person typed this prompt after `since`, which is 0 for something that has not happened."""
    if not 0 < since < prompt.at:
        return False
    # A prompt that is already stored is not new. Its time cannot tell us that: snapshots repeat old prompts, and the
    # server's clock may be ahead of ours.
    if batch.entry(session.id, prompt.key):
        return False
    # A source may report our own deliveries, and a parent's prompt to its child, as it does a person's prompt.
    return not batch.message(prompt.key) and not is_from_parent(batch, session, prompt)


def is_from_parent(batch: Batch, session: Session, prompt: events.Prompted) -> bool:
    if not session.parent_id:
        return False
    stored = Entry.objects.filter(session_id=session.parent_id, kind=Entry.Kind.CALL)
    latest = stored.select_related("binding").order_by("-order")[:CALLS_SEARCHED]
    unsaved = [entry for entry in batch.entries.loaded() if entry.session_id == session.parent_id]
    own_or_unbound = (session.id, "")
    calls = [call for call in unsaved if batch.child_of(call) in own_or_unbound]
    calls += [call for call in latest if call.child_id in own_or_unbound]
    delegations = [call.call.delegation for call in calls]
    return any(each and each.prompt and prompt.text.endswith(each.prompt) for each in delegations)
