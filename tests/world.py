"""Trees built from events, for tests that need no real server. Load it with `pytest_plugins`."""

from unittest.mock import Mock

import pytest
from django.test import Client

from inbox import clock, events, projection, sources
from inbox.models import Entry, InboxItem, Message, Server, Session
from inbox.sources import registry
from inbox.sources.opencode import wildcards
from inbox.store.batch import writing
from inbox.talk import policies
from inbox.testing import Kit
from inbox.web.live import frames

CAPABILITIES = (
    sources.ConnectedSource,
    sources.Snapshots,
    sources.Transcripts,
    sources.OutputChecks,
    sources.Messages,
    sources.Recalling,
    sources.Stopping,
    sources.Starting,
    sources.Steering,
    sources.Spawning,
    sources.Always,
    sources.Cascades,
    sources.SavedRules,
    sources.ToolRegistration,
)


def mock_source(*capabilities):
    """A source that has the methods of these protocols, and no others."""
    source = Mock(spec=type("MockSource", capabilities, {}))
    source.configure_mock(name="OpenCode", refusal_effect="", unlisted_rules_note="")
    source.configure_mock(forks_copy_cost=False, reading_loads_directory=False, permissions_end_with_run=True)
    source.configure_mock(forks_copy_steps=True, transcripts_only_grow=False)
    defaults = {
        "sessions_with_commands": Mock(return_value=set()),
        "transcript": Mock(return_value=[]),
        "subagent_effect": Mock(return_value="allow"),
        "always_reach": Mock(return_value=sources.AlwaysReach("every session of the project shop", ".")),
        "always_scope": Mock(return_value="directory"),
        "folder": Mock(side_effect=lambda path: path),
        "pattern_covers": wildcards.matches,
    }
    source.configure_mock(**{name: method for name, method in defaults.items() if hasattr(source, name)})
    return source


class World:
    def __init__(self):
        self.change_source()
        self.kit = Kit()
        self.server = self.add_server()

    def change_source(self, add=(), remove=()):
        self.source = mock_source(*(each for each in (*CAPABILITIES, *add) if each not in remove))

    def connect(self, url, password, username, kind):
        """Agents that post their events keep their real source."""
        return registry.connect(url, password, username, kind) if kind == sources.TOKEN_KIND else self.source

    def add_server(self):
        with writing() as batch:
            batch.save(server := Server(origin="flag", url="http://opencode.invalid", version="2.2.5", up=True))
        return server

    def tell(self, *reported, server=None, stamp=None):
        projection.apply(server or self.server, [(stamp or clock.stamp(), event) for event in reported])

    def start(self, id, parent=None, **about):
        self.tell(events.SessionSeen(session=id, parent=parent, **{"title": id, "project": "/shop"} | about))
        self.run(id, "working")

    def run(self, id, state, **how):
        self.tell(events.StateSeen(session=id, state=state), **how)

    def call(self, id, key, **fields):
        fields = {"status": "running", "name": "bash", "input": {"command": "ls"}} | fields
        self.tell(events.EntrySeen(session=id, key=key, kind="call", **fields))

    def ask(self, id, request, command="touch a"):
        self.call(id, request, input={"command": command})
        self.tell(events.RequestSeen(session=id, id=request, kind="permission", call=request, always=["touch *"]))

    def allow(self, *tools):
        policies.set_policies("/shop", dict.fromkeys(tools, "allow"), "owner")

    def messages(self, id, **match):
        return list(Message.objects.filter(session_id=id, **match).order_by("revision"))

    def session(self, id):
        return Session.objects.get(id=id)

    def item(self, id):
        return InboxItem.objects.get(id=id)

    def entry(self, id, key):
        return Entry.objects.get(ref=f"{id}/{key}")

    def program(self, role="operator"):
        return self.kit.with_token(role)

    def browser(self, role="operator", *, with_key=True):
        signed_in = self.kit.sign_in(role)
        if with_key:
            return signed_in
        keyless = Client()
        keyless.cookies = signed_in.cookies
        return keyless


@pytest.fixture
def world(db, monkeypatch):
    """One server, whose `source` is a mock: nothing reaches the network."""
    made = World()
    monkeypatch.setattr(sources, "connect", made.connect)
    for module in (sources, registry):
        monkeypatch.setattr(module, "probe", Mock(side_effect=sources.Unreachable("Nothing answers.")))
    monkeypatch.setattr(frames, "report_failure", raise_again)
    return made


def raise_again(part_id):
    """A page goes on without a part that cannot be drawn. A test should not."""
    raise
