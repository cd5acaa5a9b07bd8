from django.db import models
from django.db.models import Q

from inbox.models.rule import Rule


class Grant(Rule):
    """Allows one exact call, or edits inside one directory, in one tree until it expires."""

    kind = "grant"

    root_id = models.TextField()
    # Exactly one of these is set. `fingerprint` is that of the request that was granted.
    fingerprint = models.TextField(null=True)  # noqa: DJ001
    directory = models.TextField(null=True)  # noqa: DJ001
    description = models.TextField()
    expires_at = models.BigIntegerField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(fingerprint__isnull=False, directory__isnull=True)
                | Q(fingerprint__isnull=True, directory__isnull=False),
                name="grant_of_a_call_or_of_edits",
            ),
        ]
