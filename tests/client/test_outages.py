"""The Python client, while the site is down or answers badly."""

import json
import threading
from contextlib import suppress

import httpx2
import pytest

from inbox.client import connection
from inbox.models import Entry, Message
from inbox.sync import agents
from inbox.testing import relay
from sessionsite.client import Agent, Refused
from tests.rig.wait import until

FAULTS = {
    "refused": httpx2.ConnectError("Connection refused"),
    "timed out": httpx2.ReadTimeout("Timed out"),
    "cut off": httpx2.RemoteProtocolError("Server disconnected"),
    "429": httpx2.Response(429, json={"detail": "Too many."}),
    "500": httpx2.Response(500, json={"detail": "Something went wrong."}),
    "502": httpx2.Response(502, html="Bad Gateway"),
    "503": httpx2.Response(503, json={"detail": "The database is locked."}),
    "a page": httpx2.Response(200, html="Back soon"),
}
faults = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)


class Line:
    """Reaches the kit's site, except while it has faults to give. `on_poll` runs before each poll that gets through."""

    def __init__(self):
        self.faults, self.calls, self.on_poll = [], 0, lambda: None

    def __call__(self, request):
        self.calls += 1
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Exception):
            raise fault
        if fault is None and request.method == "GET":
            self.on_poll()
        return fault or relay(request)

    def agent(self, **options):
        return Agent("http://testserver", agents.new_token("shop"), transport=httpx2.MockTransport(self), **options)


@pytest.fixture
def line(sessionsite, monkeypatch):
    monkeypatch.setattr(connection, "LONGEST_PAUSE_SECONDS", 0)
    return Line()


@faults
def test_approve_waits_on_through_an_outage_before_and_during_its_wait(sessionsite, line, fault):
    session = line.agent(outage_timeout=0).session("Deploy")
    line.faults = [fault] * 10 + [None] + [fault] * 10
    line.on_poll = lambda: sessionsite.decide(sessionsite.inbox()[0], "allow")
    assert session.approve("deploy")
    assert not line.faults


@faults
def test_a_report_is_tried_again(line, fault):
    session = line.agent().session("Deploy")
    line.faults = [fault] * 10
    session.say("Halfway.")
    assert Entry.objects.get(kind="text").text == "Halfway."


def test_a_wait_with_a_timeout_ends_as_one_during_an_outage(line):
    session = line.agent(timeout=0).session("Deploy")
    request = session.request_approval("deploy")
    line.faults = [FAULTS["503"]] * 2
    with pytest.raises(TimeoutError):
        request.wait()
    assert session.messages() == []


def test_a_call_that_gives_up_says_why_and_a_refusal_is_not_tried_again(line):
    session = line.agent(outage_timeout=0).session("Deploy")
    line.faults = [FAULTS["429"]]
    with pytest.raises(Refused, match="Too many"):
        session.say("Halfway.")
    patient = line.agent().session("Other")
    line.calls = 0
    with pytest.raises(Refused, match="state"):
        patient.finish("asleep")
    assert line.calls == 1


def test_ctrl_c_does_not_wait_for_the_site(line):
    with pytest.raises(httpx2.ConnectError), line.agent().session("Deploy"):
        line.faults = [FAULTS["refused"]] * 2
        raise KeyboardInterrupt
    assert len(line.faults) == 1


@pytest.mark.parametrize(("fault", "sent"), [("refused", 1), ("503", 1), ("cut off", 0), ("502", 0)])
def test_a_message_is_sent_again_only_if_it_surely_was_not_taken(line, fault, sent):
    child = line.agent().session("Parent").child("Child")
    line.faults = [None, FAULTS[fault]]
    with suppress(httpx2.HTTPError):
        child.tool("send_message_to_parent", message="Half done.")
    assert Message.objects.count() == sent


def test_an_agent_that_only_waits_sends_no_heartbeat_beside_its_poll(monkeypatch):
    monkeypatch.setattr("inbox.client.agent.HEARTBEAT_SECONDS", 0.002)
    batches, polling, decided = [], threading.Event(), threading.Event()

    def site(request):
        if request.method == "POST":
            batches.append(json.loads(request.content))
        else:
            polling.set()
            decided.wait(20)
        return httpx2.Response(200, json={"stops": [], "state": "allowed", "action": "", "text": "", "answers": []})

    agent = Agent("http://testserver", "token", transport=httpx2.MockTransport(site))
    parent = agent.session("Parent")
    child = parent.child("Child")
    threading.Thread(target=child.approve, args=["deploy"], daemon=True).start()
    assert polling.wait(20)
    batches.clear()
    with agent:
        assert not decided.wait(0.05)  # many heartbeats' worth
        assert batches == []
        other = agent.session("Other")
        until(lambda: {"events": [], "alive": sorted([parent.id, child.id, other.id])} in batches)
        decided.set()
