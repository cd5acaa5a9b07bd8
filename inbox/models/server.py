from django.db import models

from inbox import addresses, clock, sources


class Server(models.Model):
    """A source of sessions."""

    class Origin(models.TextChoices):
        SERVICE = "service"  # OpenCode 2's own service, whose address may change
        FOUND = "found"
        FLAG = "flag"
        PAGE = "page"

    origin = models.TextField(choices=Origin)
    url = models.TextField(default="")
    password = models.TextField(default="")
    version = models.TextField(default="")
    followed = models.BooleanField(default=True)
    up = models.BooleanField(default=False)
    problem = models.TextField(default="")
    since = models.BigIntegerField(default=clock.now)
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    @property
    def name(self) -> str:
        if self.origin == self.Origin.SERVICE:
            return "OpenCode service"
        address = self.url.partition("://")[2]
        return f"local:{address.rpartition(':')[2]}" if addresses.is_local(self.url) else address

    @property
    def source(self) -> sources.Source:
        return sources.connect(self.url, self.password, self.version)
