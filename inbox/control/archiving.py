"""Moves a tree off the overview, or back onto it."""

from inbox.models import Session
from inbox.projection import presence
from inbox.refusals import Conflict
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session


def set_archived(id: str, archived_here: bool) -> None:
    """Changes only what Sessionsite shows. The source keeps its own archive."""
    with writing() as batch:
        session = existing_session(batch, id)
        root = existing_session(batch, session.root_id)
        if archived_here and not root.can_be_archived:
            raise Conflict("This tree is still running; stop it first.")
        if archived_here and root.active:
            end_runs(batch, root)
        root.archived_here = archived_here
        batch.save(root)


def end_runs(batch: Batch, root: Session) -> None:
    """Ends the tree's runs, so that a lost source, or an agent that ignores Stop, cannot keep it on the overview."""
    for member in batch.subtree(root):
        if not (member.running or member.requests):
            continue
        if member.state != Session.State.UNKNOWN and not batch.server(member.server_id).polls:
            raise Conflict("This tree is still stopping; try again in a moment.")
        presence.end_unconfirmed(batch, member)
    # Roll up before archiving: rolling up a tree that has just ended takes it out of the archive.
    batch.roll_up()
