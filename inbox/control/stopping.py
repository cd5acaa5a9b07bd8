"""A person's Stop, which covers a session and its descendants."""

from inbox.control import interrupts, tool_blocks
from inbox.control.stop_marks import mark_stopped
from inbox.projection import presence
from inbox.refusals import Conflict, NotTaken
from inbox.store.batch import writing
from inbox.store.lookups import existing_session


def stop(id: str, by: str) -> None:
    with writing() as batch:
        session = existing_session(batch, id)
        if not batch.server(session.server_id).can_stop:
            raise Conflict("Sessionsite cannot stop this source's sessions; stop it where it runs.")
        if session.obstacle and session.active:
            raise Conflict(f"It was not stopped. {session.obstacle}")
        members = mark_stopped(batch, session, by)
        presence.end_silent(batch, members)
        due = interrupts.claim(batch, members)
    if failures := interrupts.send(due, members):
        raise NotTaken(f"It has not stopped yet, but will once its server answers. {failures[0]}")
    tool_blocks.wait_for_unblocking(members[0].root_id)
