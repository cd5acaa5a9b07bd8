from django.db import models


class StopFields(models.Model):
    """How far a Stop has got."""

    # The stop mark: while it is set, every run is interrupted.
    stopped_at = models.BigIntegerField(default=0)
    stopped_by = models.TextField(default="")
    # When this run was last interrupted. A second interrupt straight after could hit a person's next prompt.
    interrupted_at = models.BigIntegerField(default=0)
    # Set while the server may hold our rule that keeps the session's tools from starting.
    tools_blocked_at = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
