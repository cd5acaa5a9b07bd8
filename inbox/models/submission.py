from django.db import models

from inbox import clock


class Submission(models.Model):
    """A form that a browser has sent, remembered so that sending it again does not act twice."""

    # Both are hashes, since a form may hold a password.
    key = models.TextField(primary_key=True)
    fingerprint = models.TextField()
    # The response's instructions to htmx, such as where to go next. Null until the form has been carried out.
    headers = models.JSONField(null=True)
    created_at = models.BigIntegerField(default=clock.now, db_index=True)
