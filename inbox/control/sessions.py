"""Starting, resuming and putting away sessions, and taking a message back."""

from inbox import clock, projection, sources
from inbox.control import steer
from inbox.decisions import review
from inbox.lib import summaries
from inbox.models import Message, Server, Session
from inbox.models.message import UNSENT
from inbox.projection import presence
from inbox.queries import transcripts, trees
from inbox.refusals import Conflict, NotFound, NotTaken, Refusal
from inbox.safeguards.loops import ID_FIELDS
from inbox.store.batch import Batch, writing


def server_of(project: str, server_id: int | None) -> Server:
    found = [server for server, known in trees.places() if known == project and server_id in (None, server.id)]
    if not found:
        raise NotFound("No OpenCode server that we follow has a session in that project.")
    if len(found) > 1:
        raise Refusal(f"Several servers have that project; pass one as server: {', '.join(str(s.id) for s in found)}.")
    return found[0]


def choices(project: str, server_id: int | None) -> sources.Choices:
    try:
        return server_of(project, server_id).source.choices(project)
    except sources.SourceError as error:
        raise NotTaken(str(error)) from None


def start(project: str, server_id: int | None, text: str, by: str, agent: str = "", model: str = "") -> Session:
    project = project.strip().rstrip("/") or "/"
    steer.check_text(text)
    server, known = server_of(project, server_id), choices(project, server_id)
    # OpenCode would accept an unknown name, and fail only when the session runs.
    agent, model = one_of(known.agents, agent, "agent"), one_of(known.models, model, "model")
    try:
        created = server.source.create(project, summaries.line(text.strip().partition("\n")[0], 60), agent, model)
    except sources.SourceError as error:
        raise NotTaken(f"No session was started. {error}") from None
    with writing() as batch:
        projection.apply_in(batch, server, [(clock.stamp(), created)])
        session = steer.own_session(batch, created.session)
        steer.write(batch, session, text, by)
        return session


def one_of(names: list[str], typed: str, what: str) -> str:
    found = [name for name in names if name.casefold() == typed.strip().casefold()]
    if typed.strip() and not found:
        raise Refusal(f"That project has no such {what}; choose one of: {', '.join(names[:20])}.")
    return found[0] if found else ""


def resume(entry_id: int, by: str) -> None:
    """Asks a parent to continue the child of a call that was cut off, rather than start another."""
    call = transcripts.entry(entry_id)
    with writing() as batch:
        parent, child = steer.own_session(batch, call.session_id), batch.session(call.child_id)
        if call.name not in ID_FIELDS or not child or child.parent_id != parent.id:
            raise Refusal("Only a call to a subagent can be resumed.")
        if parent.running or child.running or any(child.id in message.text for message in batch.messages(parent.id)):
            raise Conflict("It is running again already, or about to.")
        if not call.was_cut_off(child):
            raise Refusal("Only a subagent that was cut off or stopped can be resumed.")
        text = (
            f"Your subagent was interrupted before it finished. Its session id is {child.id}. Continue it: call "
            f'{call.name} with {ID_FIELDS[call.name]} set to "{child.id}", and tell it to carry on. '
            "Do not start a new one."
        )
        steer.write(batch, parent, text, by)
        # It may have been stopped by itself, and the word to its parent lifts only the parent's stop.
        steer.step_in(batch, child)


def withdraw(message_id: str, by: str) -> None:
    message = Message.objects.select_related("session__server").filter(id=message_id).first()
    if message is None:
        raise NotFound("There is no such message.")
    try:
        recalled = message.state == "delivered" and message.session.server.source.recall(
            message.session.ref, message.id
        )
    except sources.SourceError as error:
        raise NotTaken(f"It was not withdrawn. {error}") from None
    with writing() as batch:
        message = batch.message(message_id)
        assert message
        if message.state not in (*UNSENT, "failed") and not recalled:
            raise Conflict(
                "Too late: it is in the session's transcript." if message.order else f"It is {message.state}."
            )
        item = batch.item(message.item_id) if message.item_id else None
        if item and item.pending and item.detail.get("message_id") == message.id:
            review.decide(batch, item, "dismiss" if item.awaits_answer else "deny", by, "")
        message.state, message.reason, message.owes_result = "cancelled", f"{by} withdrew it", False
        batch.save(message)


def set_archived(id: str, archived_here: bool) -> None:
    """Archives a tree from our own view. OpenCode is not told."""
    with writing() as batch:
        root = steer.own_session(batch, steer.own_session(batch, id).root_id)
        if archived_here and not root.can_be_archived:
            raise Conflict("This tree is still running; stop it first.")
        if archived_here and root.active:
            end_runs(batch, root)
        root.archived_here = archived_here
        batch.save(root)


def end_runs(batch: Batch, root: Session) -> None:
    """So that a source which is gone, or an agent that ignores Stop, cannot keep its tree on the overview."""
    for member in batch.subtree(root):
        if not (member.running or member.requests):
            continue
        if member.state != "unknown" and not batch.server(member.server_id).is_agent:
            raise Conflict("This tree is still stopping; try again in a moment.")
        presence.end_unconfirmed(batch, member)
    # Summed now, since a tree that comes to rest is taken out of the archive.
    batch.roll_up()
