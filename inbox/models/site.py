from django.db import models


class Site(models.Model):
    """The one row that every write locks, so that revisions commit in order."""

    revision = models.BigIntegerField(default=0)
    url = models.TextField(default="")
    local_url = models.TextField(default="")
    # "on" or "off", once a person has chosen.
    tools = models.TextField(default="")
