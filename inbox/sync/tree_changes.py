"""Brings a tree's changes up to date when someone asks for them."""

from contextlib import suppress

from inbox.projection import edits
from inbox.queries import trees
from inbox.store import health
from inbox.sync import backfill

# The transcripts that are loaded while the caller waits. The rest are loaded in the background.
LOADED_AT_ONCE = 20


def complete(root_id: str) -> bool:
    """Returns False if some of the tree's transcripts, and so perhaps some of its edits, are still missing."""
    members = trees.members(root_id)
    unloaded = members.filter(needs_transcript=True)
    # The changes must show even while the database cannot be written.
    with suppress(*health.OUTAGES):
        if unlisted := list(members.filter(edits_unlisted=True).values_list("id", flat=True)):
            edits.list_earlier(unlisted)
        sessions = list(unloaded.select_related("server"))
        if not sessions:
            return True
        for session in sessions[:LOADED_AT_ONCE]:
            backfill.whole_transcript(session)
        for session in sessions[LOADED_AT_ONCE:]:
            if not session.transcript_wanted:
                backfill.want_transcript(session.id)
    return not unloaded.exists()
