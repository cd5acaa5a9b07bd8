"""Notices agents that go round in circles, by themselves or with each other."""

import json
from hashlib import sha256

from inbox import limits
from inbox.items import Action
from inbox.items.alert import Subject
from inbox.lib import summaries
from inbox.models import Entry, Message, Session, Site
from inbox.safeguards import alerts
from inbox.store.batch import Batch


def call_ended(batch: Batch, session: Session, call: Entry, exit: int) -> None:
    invented = session.invented_ids
    count_invented_ids(batch, session, call)
    if session.invented_ids > invented or not (call.status == Entry.Status.FAILED or exit):
        stop_failing(batch, session, "it has moved on")
        return
    digest = sha256(json.dumps([call.name, call.input], sort_keys=True).encode()).hexdigest()[:16]
    if digest != session.failing:
        stop_failing(batch, session, "it has moved on")
    session.failing, session.failures = digest, session.failures + 1
    if session.failures == limits.FAILURES:
        summary = f"The same call has failed {limits.FAILURES} times in a row: {call.name} {call.summary}"
        alerts.raise_alert(batch, session, Subject.REPEATED_FAILURE, summary, (Action.STOP,))


def stop_failing(batch: Batch, session: Session, why: str) -> None:
    if session.failures >= limits.FAILURES:
        alerts.clear(batch, session, Subject.REPEATED_FAILURE, why)
    session.failing, session.failures = "", 0


def count_invented_ids(batch: Batch, session: Session, call: Entry) -> None:
    delegation = call.call.delegation if call.description else None
    if delegation is None:
        return
    if call.status == Entry.Status.COMPLETED and session.invented_ids:
        session.invented_ids = 0
        alerts.clear(batch, session, Subject.INVENTED_ID, "a subagent call has succeeded")
    elif (
        call.status == Entry.Status.FAILED
        and not batch.child_of(call)
        and is_invented(batch, session, delegation.continues)
    ):
        session.invented_ids += 1
        if session.invented_ids == limits.FAILURES:
            summary = f"It has called {call.name} {limits.FAILURES} times with a session id that does not exist."
            if Site.objects.get().tools == "on":
                show_way_out(batch, session, wake=False)
                alerts.raise_alert(
                    batch, session, Subject.INVENTED_ID, f"{summary} It has been told to leave the id out."
                )
            else:
                alerts.raise_alert(batch, session, Subject.INVENTED_ID, summary, (Action.TELL,))


def is_invented(batch: Batch, session: Session, child_id: str | None) -> bool:
    if child_id is None:
        return False
    child = batch.session(child_id)
    return child is None or child.parent_id != session.id


def show_way_out(batch: Batch, session: Session, wake: bool) -> None:
    children = Session.objects.filter(parent_id=session.id, deleted=False).order_by("-tree_updated_at")
    text = way_out(list(children[: limits.CANDIDATES]), Site.objects.get().tools == "on")
    batch.save(Message(session_id=session.id, kind=Message.Kind.NOTE, text=text, wake=wake))


def way_out(children: list[Session], tools_on: bool) -> str:
    """For an agent that keeps passing made-up ids to its source's own subagent tool."""
    real = "; ".join(f"{child.id} ({summaries.line(child.name, 60)})" for child in children)
    return (
        "Your subagent calls fail because the session id that you pass does not exist. "
        "To start a new subagent, leave the id out altogether. "
        + (
            f"To continue one, pass one of these, which are your real children: {real}."
            if real
            else "You have none to continue."
        )
        + (" Or call site_spawn, which has no id field." if tools_on else "")
    )


def reset_message_count(batch: Batch, root: Session) -> None:
    """A person has stepped in, so the tree's agents may talk again."""
    if root.agent_messages > limits.TREE_MESSAGES:
        alerts.clear(batch, root, Subject.MESSAGE_LIMIT, "a person wrote to the tree")
        senders = [member.id for member in batch.subtree(root)]
        for message in batch.adopt_messages(Message.objects.filter(state=Message.State.HELD, sender_id__in=senders)):
            message.over_limit = False
            batch.save(message)
    root.agent_messages = root.agent_messages_since = 0
    batch.save(root)
