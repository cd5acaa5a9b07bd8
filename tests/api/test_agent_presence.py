"""Agents that die, come back, or share a token."""

import httpx2
import pytest

from inbox import clock, limits
from inbox.models import Session
from inbox.sync import agents
from inbox.testing import relay
from sessionsite.client import Agent, Stopped
from tests.api.test_agents import Raw, request, session, shown, state


@pytest.fixture
def time_passes(monkeypatch):
    """Moves our clock on by more than half of the silence that is allowed, and lets the sweep look."""
    now, passed = clock.now, []
    monkeypatch.setattr(clock, "now", lambda: now() + sum(passed))

    def move():
        passed.append(limits.AGENT_SILENCE_SECONDS * clock.SECOND * 2 // 3)
        agents.notice_silence()

    return move


@pytest.fixture
def agent(sessionsite):
    made = Raw(sessionsite)
    made.start("old")
    made.tell(session("old-child", parent="old"), state("old-child", "working"), request("old-child", "r"))
    made.start("new")
    return made


def beat(agent, *alive):
    response = agent.post("events", {"events": [], "alive": alive})
    assert response.status_code == 200, response.json()
    return response.json()


def states(kit):
    return [shown(kit, id)["state"] for id in ("old", "old-child", "new")]


def archive(kit, id):
    return kit.browser.post(f"/sessions/{id}/archive/", {"archived": "yes"}).status_code


@pytest.fixture
def restarted(agent, time_passes):
    """Its first process was killed, and the second runs only `new`."""
    for _ in range(2):
        beat(agent, "new")
        time_passes()
    return agent


def test_the_sessions_of_a_killed_process_turn_unknown_though_its_token_is_in_use(sessionsite, restarted):
    assert states(sessionsite) == ["unknown", "unknown", "working"]
    restarted.get("inbox")
    assert states(sessionsite) == ["unknown", "unknown", "working"]


def test_they_stay_unknown_when_the_token_comes_back_after_a_silence(sessionsite, agent, time_passes):
    time_passes()
    time_passes()
    assert states(sessionsite) == ["unknown"] * 3
    beat(agent, "new")
    assert states(sessionsite) == ["unknown", "unknown", "working"]


@pytest.mark.parametrize(
    "vouch",
    [
        lambda agent: beat(agent, "old", "old-child"),
        lambda agent: agent.tell(),
        lambda agent: agent.get("requests/r"),
        lambda agent: agent.get("inbox", session="old-child"),
    ],
    ids=["list", "no list", "request poll", "inbox poll"],
)
def test_another_process_of_the_token_brings_its_sessions_back_and_keeps_them(
    sessionsite, restarted, time_passes, vouch
):
    for _ in range(3):
        vouch(restarted)
        beat(restarted, "new")
        time_passes()
        assert states(sessionsite) == ["working", "waiting", "working"]


def test_stop_ends_a_dead_tree_and_an_agent_that_comes_back_is_still_told(sessionsite, restarted):
    sessionsite.api.post("/api/sessions/old/stop")
    assert states(sessionsite) == ["stopped", "stopped", "working"]
    assert sessionsite.inbox() == []
    assert sorted(restarted.get("inbox").json()["stops"]) == ["old", "old-child"]
    beat(restarted, "old")
    assert states(sessionsite) == ["working", "stopped", "working"]
    assert restarted.post("inbox/ack", {"stops": ["old", "old-child"]}).json() == {"stops": []}
    assert states(sessionsite) == ["stopped", "stopped", "working"]


def test_a_tree_that_dies_after_stop_ends_once_it_is_unknown(sessionsite, agent, time_passes):
    sessionsite.api.post("/api/sessions/old/stop")
    time_passes()
    assert states(sessionsite) == ["working", "waiting", "working"]
    time_passes()
    assert states(sessionsite) == ["stopped", "stopped", "unknown"]


def test_a_dead_tree_can_be_archived(sessionsite, restarted):
    assert "/sessions/old/archive/" in sessionsite.browser.get("/sessions/old/").text
    assert archive(sessionsite, "old") < 400
    root = Session.objects.get(id="old")
    assert (root.archived_here, root.active, sessionsite.inbox()) == (True, False, [])


def test_a_tree_whose_agent_never_answers_stop_can_be_archived_and_stays_so(sessionsite, agent):
    assert archive(sessionsite, "old") == 409
    sessionsite.api.post("/api/sessions/old/stop")
    assert archive(sessionsite, "old") < 400
    agent.tell()
    root = Session.objects.get(id="old")
    assert (root.archived_here, root.active) == (True, False)


def test_our_client_vouches_for_its_own_sessions_alone(sessionsite, time_passes):
    token = agents.new_token("shop")
    first, second = (Agent("http://testserver", token, transport=httpx2.MockTransport(relay)) for _ in range(2))
    dead, running, asking = first.session("Dead"), second.session("Running"), second.session("Asking")
    asking.request_answer("Which?")
    asking.finish()
    for _ in range(2):
        running.say("Still here.")
        time_passes()
    assert [shown(sessionsite, each.id)["state"] for each in (dead, running, asking)] == [
        "unknown",
        "working",
        "waiting",
    ]


def test_stop_expires_a_question_that_no_call_waits_for(sessionsite):
    with sessionsite.session("Choose") as asker:
        question = asker.request_answer("Which database?")
        sessionsite.api.post(f"/api/sessions/{asker.id}/stop")
        question.wait()
    assert [item["id"] for item in sessionsite.inbox("expired")] == [question.id]
    assert shown(sessionsite, asker.id)["state"] == "stopped"


def test_a_run_that_is_stopped_as_it_starts_is_reported_as_stopped(sessionsite):
    done = sessionsite.session("Done")
    done.finish()
    sessionsite.api.post(f"/api/sessions/{done.id}/stop")
    with pytest.raises(Stopped):
        done.resume()
    assert shown(sessionsite, done.id)["state"] == "stopped"


def test_many_agents_share_one_light_at_the_top_of_a_page(sessionsite):
    for number in range(5):
        sessionsite.agent().session(f"Agent {number}")
    page = sessionsite.browser.get("/inbox/").text
    assert page.count('class="light ') == 1
    assert "5 agents" in page
