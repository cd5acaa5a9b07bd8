"""Which calls have changed files: those that completed, unless an undo has put the files back."""

from collections.abc import Collection

from inbox import calls
from inbox.models import Entry, Server, Session
from inbox.models.session_bases.edits import RevertedCall
from inbox.store.batch import Batch, writing
from inbox.store.edits import edits_of

LISTED_AT_ONCE = 100


def call_changed(batch: Batch, server: Server, session: Session, call: Entry) -> None:
    if call.key in session.reverted_calls and not call.undone:
        # It was redone while its transcript was pruned.
        undo_changed(batch, session, call)
    if call.status == Entry.Status.COMPLETED and names_files(call):
        record(batch, server, session, call, call.call.files)


def names_files(call: Entry) -> bool:
    return bool(call.diff or call.description.get("files"))


def record(batch: Batch, server: Server, session: Session, call: Entry, files: list[calls.FileChange]) -> None:
    if call.ending == "denied":
        return
    for edit in edits_of(call, files, session, server):
        batch.files.add(session, edit)
        if edit.awaits_comparison:
            batch.topics.add("overwrites")


def undo_changed(batch: Batch, session: Session, call: Entry) -> None:
    """The call has just been undone or redone."""
    # A new dictionary, since the batch finds changes by comparing with the old one.
    reverted = {key: stored for key, stored in session.reverted_calls.items() if key != call.key}
    child_id = batch.child_of(call)
    if call.undone and not session.undo_keeps_files and (child_id or names_files(call)):
        reverted[call.key] = list(RevertedCall(child_id, call.at, call.ended_at or call.cut_off_at or call.at))
    session.reverted_calls = reverted


def list_earlier(session_ids: Collection[str]) -> None:
    """Finds the edits in transcripts that were stored before we kept edits."""
    with writing() as batch:
        unlisted = Session.objects.filter(id__in=session_ids, edits_unlisted=True)
        server_ids = dict(unlisted.values_list("id", "server_id"))
        # Not through the batch, which would give a revision to the many sessions that have no edits.
        unlisted.update(edits_unlisted=False)
        stored = Entry.objects.filter(session__in=server_ids, kind=Entry.Kind.CALL, status=Entry.Status.COMPLETED)
        for call in stored.exclude(diff="", input__has_key="command").iterator():
            server = batch.server(server_ids[call.session_id])
            files = server.program.files_of_stored_call(call.name, call.input, call.call.files, call.text)
            if files and (session := batch.session(call.session_id)):
                record(batch, server, session, call, files)


def list_some_earlier() -> bool:
    """Lists those of the latest sessions. Returns whether there were any."""
    unlisted = Session.objects.filter(edits_unlisted=True).order_by("-updated_at")
    if session_ids := list(unlisted.values_list("id", flat=True)[:LISTED_AT_ONCE]):
        list_earlier(session_ids)
    return bool(session_ids)
