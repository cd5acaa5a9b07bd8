"""Moves a tree off the overview, or back onto it."""

from inbox.models import Session
from inbox.projection import presence
from inbox.refusals import Conflict
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session


def set_archived(id: str, archived_here: bool) -> None:
    """Archives a tree from our own view. OpenCode is not told."""
    with writing() as batch:
        root = existing_session(batch, existing_session(batch, id).root_id)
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
        if member.state != Session.State.UNKNOWN and not batch.server(member.server_id).polls:
            raise Conflict("This tree is still stopping; try again in a moment.")
        presence.end_unconfirmed(batch, member)
    # Summed now, since a tree that comes to rest is taken out of the archive.
    batch.roll_up()
