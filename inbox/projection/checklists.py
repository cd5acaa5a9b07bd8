"""A session's progress through its checklist, which the latest call that completed with one has set."""

from inbox.models import Entry, Session
from inbox.models.entry import Undo
from inbox.store.batch import Batch


def sets_checklist(entry: Entry) -> bool:
    return "checklist" in entry.description and entry.outcome == Entry.Status.COMPLETED and not entry.undone


def call_changed(session: Session, call: Entry) -> None:
    if sets_checklist(call) and call.order >= session.checklist_order:
        session.checklist_done, session.checklist_total = call.call.progress
        session.checklist_order = call.order


def clear(session: Session) -> None:
    session.checklist_done = 0
    session.checklist_total = 0
    session.checklist_order = 0


def find_latest(batch: Batch, session: Session) -> None:
    """For after an undo or a redo. The database does not have this batch's marks yet, so the batch's entries decide."""
    stored = Entry.objects.filter(session_id=session.id, undo=Undo.NONE, description__has_key="checklist")
    batch.load_entries(stored.values_list("ref", flat=True))
    clear(session)
    for entry in batch.entries.loaded():
        if entry.session_id == session.id:
            call_changed(session, entry)
