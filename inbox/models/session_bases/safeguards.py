from django.db import models


class SafeguardFields(models.Model):
    """The counters that detect a loop or a stall."""

    # How many subagent calls have named a session that does not exist, since one last succeeded.
    invented_ids = models.IntegerField(default=0)
    # A digest of the call that keeps failing, and how many times in a row it has failed.
    failing = models.TextField(default="")
    failures = models.IntegerField(default=0)
    # The last sign of progress, by our own clock.
    progress_at = models.BigIntegerField(default=0)
    # The `progress_at` for which a stall alert was raised.
    stall_alerted_for = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
