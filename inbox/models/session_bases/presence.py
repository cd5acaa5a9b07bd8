from django.db import models


class PresenceFields(models.Model):
    """For the session of an agent that reports to us over HTTP, which we cannot ask whether it is alive."""

    # By the agent's own clock.
    state_reported_at = models.BigIntegerField(default=0)
    title_reported_at = models.BigIntegerField(default=0)
    # When a batch first left the session out of `alive`, if no report has mentioned it since.
    unvouched_since = models.BigIntegerField(default=0)
    # A person ended the run here, and the agent has yet to confirm that.
    end_unconfirmed = models.BooleanField(default=False)

    class Meta:
        abstract = True
