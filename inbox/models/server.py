from django.db import models

from inbox import clock, sources
from inbox.lib import addresses
from inbox.models.session import project_name


class Server(models.Model):
    """A source of sessions."""

    class Origin(models.TextChoices):
        SERVICE = "service"  # OpenCode 2's own service, whose address may change
        FOUND = "found"
        FLAG = "flag"
        PAGE = "page"
        AGENT = "agent"  # reports to us over HTTP, with a token

    origin = models.TextField(choices=Origin)
    url = models.TextField(default="")
    username = models.TextField(default=sources.DEFAULT_USERNAME)
    password = models.TextField(default="")
    # Which source speaks to it. Empty until it has answered. The version is only shown.
    kind = models.TextField(default="")
    version = models.TextField(default="")
    followed = models.BooleanField(default=True)
    up = models.BooleanField(default=False)
    problem = models.TextField(default="")
    since = models.BigIntegerField(default=clock.now)
    # For an agent: its one project, when it last called, and a digest of its last batch.
    project = models.TextField(default="")
    label = models.TextField(default="")
    last_contact_at = models.BigIntegerField(default=0)
    last_batch = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    @property
    def is_agent(self) -> bool:
        return self.origin == self.Origin.AGENT

    @property
    def name(self) -> str:
        if self.is_agent:
            return f"{self.label or 'Agent'} in {project_name(self.project)}"
        if self.origin == self.Origin.SERVICE:
            return "OpenCode service"
        address = self.url.partition("://")[2]
        return f"local:{address.rpartition(':')[2]}" if addresses.is_local(self.url) else address

    @property
    def source(self) -> sources.Source:
        return sources.AGENT if self.is_agent else sources.connect(self.url, self.password, self.username, self.kind)

    def probe(self) -> sources.Identity:
        return sources.probe(self.url, self.password, self.username)
