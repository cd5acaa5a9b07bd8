from django.db import models
from django.db.models import Q

from inbox import calls


class FileEdit(models.Model):
    """What one completed call did to one file. It outlives its call, which pruning removes."""

    class Basis(models.TextChoices):
        """What `diff` compares the new text with."""

        BEFORE = "before"  # the file as it was just before the call
        COMMIT = "commit"  # the checkout's last commit
        NOTHING = "nothing"  # the old text is unknown, so `diff` is the whole new text, or is empty

    # "<its call's ref>#<its place among the call's files>".
    id = models.TextField(primary_key=True)
    session = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    # Its call's key, and when that call ended.
    call = models.TextField()
    ended_at = models.BigIntegerField()
    # Orders the edits that end within one millisecond.
    order = models.BigIntegerField()
    # Absolute, if the session's directory was known by then.
    path = models.TextField()
    moved_from = models.TextField(default="")
    change = models.TextField()
    additions = models.IntegerField(default=0)
    deletions = models.IntegerField(default=0)
    basis = models.TextField(choices=Basis, default=Basis.BEFORE.value)
    is_binary = models.BooleanField(default=False)
    # `diff` is only the start of a huge one.
    is_cut = models.BooleanField(default=False)
    # Its server has yet to be asked what the file held before: see `sync/overwrites.py`.
    awaits_comparison = models.BooleanField(default=False)
    revision = models.BigIntegerField(default=0)
    diff = models.TextField(default="")

    class Meta:
        indexes = [
            models.Index(fields=["session", "ended_at"], name="edit_session"),
            models.Index(fields=["ended_at"], condition=Q(awaits_comparison=True), name="edit_to_compare"),
        ]

    @property
    def file(self) -> calls.FileChange:
        return calls.FileChange(path=self.path, diff=self.diff)
