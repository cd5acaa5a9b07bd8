from typing import NamedTuple

from django.db import models


class OpenEntry(NamedTuple):
    """A running entry that is not a call."""

    order: int


class RunningCall(NamedTuple):
    order: int
    name: str
    summary: str
    child_id: str


class RecentEntry(NamedTuple):
    """A call, error or step. These sort in transcript order."""

    order: int
    key: str
    kind: str
    outcome: str
    name: str
    summary: str


class TranscriptFields(models.Model):
    """How much of the session's transcript is stored, and copies of the entries that its row shows."""

    needs_transcript = models.BooleanField(default=False)
    # A person has asked for the transcript to be loaded, however old it is.
    transcript_wanted = models.BooleanField(default=False)
    # Counts the times that events were missed, so that a load does not hide a gap that opened while it ran.
    transcript_gaps = models.IntegerField(default=0)
    pruned = models.BooleanField(default=False)
    # The key of the first entry that is undone, while a redo could still bring it back.
    undone_from = models.TextField(default="")

    # These copies spare each row a second query. JSON stores their named tuples as lists.
    # A `RunningCall` or an `OpenEntry`, by entry key.
    open_entries = models.JSONField(default=dict)
    # Each a `RecentEntry`, oldest first.
    recent = models.JSONField(default=list)
    # The end of the agent's latest text, and that entry's order.
    last_words = models.TextField(default="")
    last_words_order = models.BigIntegerField(default=0)
    # How far it has got with its checklist, and the order of the call that said so.
    checklist_done = models.IntegerField(default=0)
    checklist_total = models.IntegerField(default=0)
    checklist_order = models.BigIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def running_calls(self) -> list[RunningCall]:
        return [RunningCall(*stored) for stored in self.open_entries.values() if len(stored) > len(OpenEntry._fields)]

    @property
    def recent_entries(self) -> list[RecentEntry]:
        return list(map(RecentEntry._make, self.recent))

    @property
    def awaited_ids(self) -> set[str]:
        """The children that the session's running calls wait on."""
        return {call.child_id for call in self.running_calls if call.child_id}
