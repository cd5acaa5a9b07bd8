from django.db import models

from inbox import clock

GOVERNED = ("ask", "send", "spawn")
POLICIES = ("allow", "review", "deny")


class Rule(models.Model):
    """A standing decision.

    policy  what becomes (`value`) of one tool (`subject`) in one project
    call    allows one exact call, whose likeness is `value`, in one tree until it expires
    edits   allows edits inside the directory `value`, likewise
    budget  stops a tree, or any tree of a project, past `value` dollars
    """

    kind = models.TextField()
    project = models.TextField(default="")
    root_id = models.TextField(default="")
    subject = models.TextField(default="")
    value = models.TextField(default="")
    expires_at = models.BigIntegerField(default=0)
    created_by = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["kind", "project"], name="rule_project")]
