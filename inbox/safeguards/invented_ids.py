"""Notices an agent that keeps passing made-up session ids to its own subagent tool, and advises it."""

from inbox import limits
from inbox.items import Action
from inbox.items.alert import Subject
from inbox.lib import summaries
from inbox.models import Entry, Message, Session, Site
from inbox.safeguards import alerts
from inbox.store.batch import Batch


def count(batch: Batch, session: Session, call: Entry) -> bool:
    """Updates the session's count after a call has ended. Says whether this call failed for a made-up id."""
    delegation = call.call.delegation if call.description else None
    if delegation is None:
        return False
    if call.status == Entry.Status.COMPLETED and session.invented_ids:
        session.invented_ids = 0
        alerts.clear(batch, session, Subject.INVENTED_ID, "a subagent call has succeeded")
    failed_without_child = call.status == Entry.Status.FAILED and not batch.child_of(call)
    if not (failed_without_child and is_invented(batch, session, delegation.continues)):
        return False
    session.invented_ids += 1
    if session.invented_ids == limits.FAILURES:
        raise_alert(batch, session, call)
    return True


def is_invented(batch: Batch, session: Session, child_id: str | None) -> bool:
    if child_id is None:
        return False
    child = batch.session(child_id)
    return child is None or child.parent_id != session.id


def raise_alert(batch: Batch, session: Session, call: Entry) -> None:
    """With the agent tools off, we write to a session only when a person asks us to."""
    summary = f"It has called {call.name} {limits.FAILURES} times with a session id that does not exist."
    if tools_are_on() and batch.server(session.server_id).takes_messages and not session.obstacle:
        send_advice(batch, session, wake=False)
        alerts.raise_alert(batch, session, Subject.INVENTED_ID, f"{summary} It has been told to leave the id out.")
    else:
        alerts.raise_alert(batch, session, Subject.INVENTED_ID, summary, (Action.TELL,))


def send_advice(batch: Batch, session: Session, wake: bool) -> None:
    children = Session.objects.filter(parent_id=session.id, deleted=False).order_by("-tree_updated_at")
    listed = "; ".join(f"{child.id} ({summaries.line(child.name, 60)})" for child in children[: limits.CANDIDATES])
    sentences = [
        "Your subagent calls fail because the session id that you pass does not exist.",
        "To start a new subagent, leave the id out altogether.",
    ]
    if listed:
        sentences.append(f"To continue one, pass one of these, which are your real children: {listed}.")
    else:
        sentences.append("You have none to continue.")
    if tools_are_on():
        sentences.append("Or call site_spawn, which has no id field.")
    batch.save(Message(session_id=session.id, kind=Message.Kind.NOTE, text=" ".join(sentences), wake=wake))


def tools_are_on() -> bool:
    return Site.objects.get().tools == "on"
