"""Continues a subagent that was cut off."""

from inbox.control import prompts
from inbox.queries import transcripts
from inbox.refusals import Conflict, Refusal
from inbox.store.batch import writing
from inbox.store.lookups import existing_session


def resume(entry_id: int, by: str) -> None:
    """Asks a parent to continue the child of a call that was cut off, rather than start another."""
    call = transcripts.entry(entry_id)
    with writing() as batch:
        parent = existing_session(batch, call.session_id)
        child = batch.session(call.child_id)
        if not child or child.parent_id != parent.id:
            raise Refusal("Only a call to a subagent can be resumed.")
        already_asked = any(message.resumes_id == child.id for message in batch.messages(parent.id))
        if parent.running or child.running or already_asked:
            raise Conflict("It is running again already, or about to.")
        if not call.was_cut_off(child):
            raise Refusal("Only a subagent that was cut off or stopped can be resumed.")
        how = batch.server(parent.server_id).source.how_to_continue(child.id)
        text = (
            f"Your subagent was interrupted before it finished. Its session id is {child.id}. "
            f"Continue it: {how}, and tell it to carry on. Do not start a new one."
        )
        prompt = prompts.queue(batch, parent, text, by)
        prompt.resumes_id = child.id
        # The child may have been stopped alone, and a prompt to a parent that is not stopped lifts no stop.
        prompts.lift_restrictions(batch, child)
