from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from django.db import models

from inbox import clock, sources
from inbox.items import Action
from inbox.lib import addresses
from inbox.models.session import project_name

Capability = TypeVar("Capability")


class Server(models.Model):
    """A source of sessions."""

    class Origin(models.TextChoices):
        SERVICE = "service"  # a background service that discovery found, whose address may change
        FOUND = "found"  # at a fixed address that discovery tried
        FLAG = "flag"  # named on the command line or in the settings
        PAGE = "page"  # added on the Servers page
        AGENT = "agent"  # reports to us over HTTP, with a token
        OFFERED = "offered"  # a folder that discovery found, which is not read until a person agrees
        DECLINED = "declined"  # a folder that a person has chosen not to follow

    origin = models.TextField(choices=Origin)
    url = models.TextField(default="")
    username = models.TextField(default=sources.DEFAULT_USERNAME)
    password = models.TextField(default="")
    # A key of the registry of kinds. Empty until the server has answered. The version is only shown.
    kind = models.TextField(default="")
    version = models.TextField(default="")
    followed = models.BooleanField(default=True)
    up = models.BooleanField(default=False)
    problem = models.TextField(default="")
    # When `up` last changed.
    since = models.BigIntegerField(default=clock.now)
    # How many of its transcripts are still to be loaded, while that is a long job.
    left_to_import = models.IntegerField(default=0)
    # For an agent: its one project, when it last called, and a digest of its last batch.
    project = models.TextField(default="")
    label = models.TextField(default="")
    last_contact_at = models.BigIntegerField(default=0)
    last_batch = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    @property
    def name(self) -> str:
        if self.posts_events:
            return f"{self.label or 'Agent'} in {project_name(self.project)}"
        if self.origin == self.Origin.SERVICE:
            return f"{self.source.name} service"
        if addresses.is_folder(self.url):
            is_usual = isinstance(self.program, sources.FolderKind) and self.program.is_usual(self.url)
            return self.source.name if is_usual else f"{self.source.name} in {addresses.folder(self.url).name}"
        address = self.url.partition("://")[2]
        return f"local:{address.rpartition(':')[2]}" if addresses.is_local(self.url) else address

    @property
    def place(self) -> str:
        """Its address or its folder, as a person would write it."""
        return addresses.shown(self.url)

    @cached_property
    def machine(self) -> str:
        """Equal for servers whose paths name the same files. Nothing says where an agent that posts events runs."""
        if not self.url:
            return f"#{self.id}"
        return "localhost" if addresses.is_local(self.url) else addresses.host(self.url)

    @property
    def program(self) -> sources.Kind:
        return sources.BY_KEY[self.kind]

    @property
    def posts_events(self) -> bool:
        return self.program.posts_events

    @property
    def polls(self) -> bool:
        return self.program.polls

    @property
    def source(self) -> sources.Source:
        return sources.connect(self.url, self.password, self.username, self.kind)

    def supports(self, capability: Callable[..., object]) -> bool:
        """Asked for each event, so it avoids `isinstance`, which is slow on a protocol."""
        return capability in self.source.__class__.__mro__

    def require(self, capability: Callable[..., Capability]) -> Capability:
        """The source, as one of the protocols in `sources.capabilities`. mypy allows no protocol as a `type[...]`."""
        source: Any = self.source
        if capability not in source.__class__.__mro__:
            raise sources.Rejected(f"{self.name} cannot do that.")
        return source

    @property
    def is_connected(self) -> bool:
        """False if it has a connector that a person has not switched on."""
        connector = self.program.connector
        return connector is None or connector.is_connected(addresses.folder(self.url))

    @property
    def connecting_effect(self) -> str:
        connector = self.program.connector
        return connector.effect(addresses.folder(self.url)) if connector else ""

    @property
    def takes_tools(self) -> bool:
        return self.supports(sources.ToolRegistration) or self.program.tools_plugin is not None

    @property
    def answers_asks(self) -> bool:
        return self.polls or self.takes_tools

    @property
    def takes_messages(self) -> bool:
        return self.followed and (self.polls or self.supports(sources.Messages))

    @property
    def can_steer(self) -> bool:
        return self.followed and self.supports(sources.Steering)

    @property
    def can_stop(self) -> bool:
        return self.polls or self.supports(sources.Stopping)

    @property
    def can_recall(self) -> bool:
        return self.supports(sources.Recalling)

    @property
    def keeps_transcripts(self) -> bool:
        return self.supports(sources.Transcripts)

    @property
    def serves_live_output(self) -> bool:
        return self.supports(sources.LiveOutput)

    def can_carry_out(self, action: Action) -> bool:
        match action:
            case Action.STOP | Action.DENY_AND_STOP:
                return self.can_stop
            case Action.RAISE | Action.RESUME | Action.TELL:
                return self.takes_messages
        return True

    def probe(self) -> sources.Identity:
        return sources.identify(sources.Address(self.url, self.password, self.username), self.kind)
