from django.db import models


class Site(models.Model):
    """The one row that every write locks, so that revisions commit in order."""

    revision = models.BigIntegerField(default=0)
    url = models.TextField(default="")
    local_url = models.TextField(default="")
    # Whether agents get our tools: "on" or "off", or empty until a person has chosen.
    tools = models.TextField(default="")
