from django.db import models

from inbox import clock, sources

OPEN = ("held", "queued", "delivered")


class Message(models.Model):
    """Text on its way into a session: held, queued, delivered, seen; or declined, cancelled, failed."""

    # Also its id in OpenCode, which is what makes a repeated delivery harmless.
    id = models.TextField(primary_key=True, default=sources.message_id)
    session = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    author = models.TextField(default="")
    text = models.TextField()
    state = models.TextField(default="queued")
    reason = models.TextField(default="")
    # When the server took it, and its place in the transcript once it is there.
    delivered_at = models.BigIntegerField(default=0)
    order = models.BigIntegerField(default=0)
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["session", "revision"], name="message_changes"),
            models.Index(fields=["state", "session"], name="message_state"),
        ]
