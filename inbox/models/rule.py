from django.db import models

from inbox import clock

GOVERNED = ("ask", "send", "spawn")
POLICIES = ("allow", "review", "deny")


class Rule(models.Model):
    """A standing decision. A policy says what becomes of one tool (`subject`) in one project."""

    kind = models.TextField()
    project = models.TextField(default="")
    subject = models.TextField(default="")
    value = models.TextField(default="")
    created_by = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["kind", "project"], name="rule_project")]
