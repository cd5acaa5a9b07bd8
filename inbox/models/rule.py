from typing import ClassVar

from django.db import models

from inbox import clock


class Rule(models.Model):
    """What policies, grants and budgets share: each decides something in a person's place, until it is revoked."""

    # Names the model in forms and templates.
    kind: ClassVar[str]

    created_by = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
