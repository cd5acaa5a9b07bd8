from django.db import models


class ChangedFile(models.Model):
    """One file as one tree has left it: the sum of the tree's edits to it. The store derives every column."""

    # A digest of `root_id` and `location`.
    id = models.TextField(primary_key=True)
    root_id = models.TextField()
    # The machine and the absolute path, which together are the same for every tree that changes this file.
    location = models.TextField()
    # The location that it had before the tree first moved it.
    origin = models.TextField()
    # Relative to the checkout, unless the file is outside it.
    path = models.TextField()
    moved_from = models.TextField(default="")
    change = models.TextField()
    additions = models.IntegerField(default=0)
    deletions = models.IntegerField(default=0)
    # False if an edit replaced text that we never saw, so that the counts leave that edit out.
    is_counted = models.BooleanField(default=True)
    is_binary = models.BooleanField(default=False)
    # Its edits' ids, oldest first, and the latest of their revisions.
    edit_ids = models.JSONField(default=list)
    edits_revision = models.BigIntegerField(default=0)
    # When the last of them ended.
    edited_at = models.BigIntegerField(default=0)
    # The sessions that changed it, and the roots of the other running trees that did. Each is an id and a name.
    editors = models.JSONField(default=list)
    rivals = models.JSONField(default=list)
    # It is no longer among the tree's changes. The row stays, so that open pages learn that.
    gone = models.BooleanField(default=False)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["root_id", "revision"], name="file_changes")]

    @property
    def session_ids(self) -> list[str]:
        return [id for id, _ in self.editors]

    @property
    def collides_with(self) -> list[str]:
        return [id for id, _ in self.rivals]
