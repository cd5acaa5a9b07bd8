from typing import NamedTuple

from django.db import models


class RevertedCall(NamedTuple):
    """An undone call whose files were put back. If it delegated, so were those that its child changed meanwhile."""

    child_id: str
    began_at: int
    ended_at: int


class EditFields(models.Model):
    """The files that the session changed."""

    has_edits = models.BooleanField(default=False)
    # Its transcript was stored before we kept edits, and has not been searched for them yet.
    edits_unlisted = models.BooleanField(default=False)
    # Its source said that the latest undo left the files as they were.
    undo_keeps_files = models.BooleanField(default=False)
    # A `RevertedCall` by entry key.
    reverted_calls = models.JSONField(default=dict)

    # Derived, on a root: the totals of its tree's changed files.
    changed_files = models.IntegerField(default=0)
    additions = models.IntegerField(default=0)
    deletions = models.IntegerField(default=0)
    colliding_files = models.IntegerField(default=0)
    # The last revision that changed one of those files.
    files_revision = models.BigIntegerField(default=0)
    # On a root: when its tree last became active, and when the run before that had ended.
    active_since = models.BigIntegerField(default=0)
    rested_at = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
