from django.db import models


class TalkFields(models.Model):
    """The session's use of the tools with which agents message and start each other."""

    # Its parent started it with our `spawn` tool.
    spawned = models.BooleanField(default=False)
    # Until when it is inside our `wait` tool.
    waits_until = models.BigIntegerField(default=0)
    # On a root: how many messages its tree has sent since a person last stepped in, and since when.
    agent_messages = models.IntegerField(default=0)
    agent_messages_since = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
