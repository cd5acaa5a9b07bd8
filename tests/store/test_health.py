"""What an outage is called, and how the limits on rates, depth and events refuse."""

import asyncio
from unittest.mock import Mock

import httpx2
import pytest
from django.core.cache import caches
from django.db import OperationalError
from django.test import Client

from inbox import limits, sources
from inbox.queries import site
from inbox.sources.opencode import client as opencode_client
from inbox.store import health

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def afresh():
    yield
    health.problems.clear()
    caches["default"].clear()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("database is locked", "is locked"),
        ("canceling statement due to lock timeout", "is locked"),
        ("database or disk is full", "disk is full"),
        ('could not write block 7 in file "base/1": No space left on device', "disk is full"),
        ('connection to "blockhouse" failed', "cannot be reached"),
    ],
)
def test_an_outage_is_named_by_its_cause(error, words):
    assert words in health.outage(OperationalError(error))


def test_someone_not_signed_in_is_told_of_an_outage_too(world, monkeypatch):
    monkeypatch.setattr(site, "has_passwords", Mock(side_effect=OperationalError("connection refused")))
    response = Client().get("/")
    assert (response.status_code, b"cannot be reached" in response.content) == (503, True)


def test_an_agent_over_its_rate_is_refused_and_no_other(sessionsite, monkeypatch):
    monkeypatch.setattr(limits, "AGENT_CALLS_A_MINUTE", 2)
    caches["default"].clear()
    eager, other = sessionsite.with_token("agent"), sessionsite.with_token("agent")
    answers = [client.get("/api/agent/inbox") for client in (eager, eager, eager, other)]
    assert [answer.status_code for answer in answers] == [200, 200, 429, 200]
    assert "2 calls a minute" in answers[2].json()["detail"]


def test_sign_ins_under_many_names_are_limited_together(world, monkeypatch):
    monkeypatch.setattr(limits, "SIGN_INS_A_MINUTE", 1)
    caches["default"].clear()
    assert [Client().post("/sign-in/", {"name": name, "password": "x"}).status_code for name in "ab"] == [401, 429]


def test_a_tree_that_is_too_deep_is_refused_by_its_limit(world):
    chain = [{"type": "session", "session": f"s{n + 1}", "parent": f"s{n}"} for n in range(limits.TREE_DEPTH + 1)]
    agent = world.program("agent")
    refused = agent.post("/api/agent/events", {"events": chain}, "application/json")
    assert refused.json()["detail"] == "events[50].parent: s51 would lie more than 50 levels deep."
    assert agent.post("/api/agent/events", {"events": chain[:-1]}, "application/json").status_code == 200


def test_an_event_that_is_too_large_ends_its_stream_with_the_reason(monkeypatch):
    monkeypatch.setattr(limits, "EVENT_BYTES", 2**20)
    body, headers = b"data: " + b"x" * 2**21 + b"\n\n", {"Content-Type": "text/event-stream"}
    client = opencode_client.Client("http://opencode.invalid", "")
    client.options["transport"] = httpx2.MockTransport(lambda _: httpx2.Response(200, content=body, headers=headers))

    async def read():
        return [event async for event in client.stream("/event", 10)]

    with pytest.raises(sources.SourceError, match="an event of more than 1 MB"):
        asyncio.run(read())
