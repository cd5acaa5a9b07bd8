"""Finds the diff of a call that overwrote a file and reported only the new text, by asking for the checkout's diff."""

from collections import defaultdict

from inbox import clock, sources
from inbox.calls import FileChange
from inbox.lib import paths, unified_diffs
from inbox.lib.threads import callers, run
from inbox.models import FileEdit, Server, Session
from inbox.store import changes
from inbox.store.batch import writing
from inbox.store.edits import COMPARABLE_FOR, set_diff


async def keep_comparing(server: Server) -> None:
    with changes.Watch("overwrites") as watch:
        while True:
            await run(callers, compare_waiting, server)
            await watch.wait()


def compare_waiting(server: Server) -> None:
    """Each edit is tried once. One that cannot be compared goes on showing its whole new text."""
    waiting = list(FileEdit.objects.filter(awaits_comparison=True).select_related("session"))
    by_directory = defaultdict(list)
    for edit in waiting:
        if edit.session.server_id == server.id:
            by_directory[edit.session.directory].append(edit)
    for edits in by_directory.values():
        recent = [edit for edit in edits if edit.ended_at > clock.now() - COMPARABLE_FOR]
        diffs = uncommitted_diffs(server, recent[0].session) if recent else {}
        with writing() as batch:
            still_waiting = FileEdit.objects.filter(id__in=[edit.id for edit in edits], awaits_comparison=True)
            for edit in list(still_waiting):
                diff = diffs.get(edit.path, "")
                session = batch.session(edit.session_id)
                if session and leads_to(diff, edit.file):
                    set_diff(edit, diff, FileEdit.Basis.COMMIT)
                    batch.files.add(session, edit)
            still_waiting.update(awaits_comparison=False)


def uncommitted_diffs(server: Server, session: Session) -> dict[str, str]:
    """By absolute path."""
    try:
        files = server.require(sources.CheckoutDiffs).checkout_diff(session.directory)
    except sources.SourceError:
        return {}
    return {paths.resolve(file.path, session.checkout): file.diff for file in files or []}


def leads_to(diff: str, written: FileChange) -> bool:
    """Whether the diff agrees with the text that was written. If it does not, the file has been changed again since."""
    text = {line.number: line.text for part in unified_diffs.parse(written.diff) for line in part.lines}
    lines = [line for part in unified_diffs.parse(diff) for line in part.lines if line.number]
    return bool(lines) and all(text.get(line.number) == line.text for line in lines if line.sign != "-")
