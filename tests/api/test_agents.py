"""The agents' door, by raw HTTP."""

import pytest
from django.apps import apps

from inbox import clock, limits
from inbox.models import Server
from inbox.sync import agents
from inbox.talk import policies

T = 1_700_000_000_000


class Raw:
    def __init__(self, kit, project="shop"):
        self.client = kit.with_token("agent", project)

    def get(self, path, **query):
        return self.client.get(f"/api/agent/{path}", query)

    def post(self, path, body):
        return self.client.post(f"/api/agent/{path}", body, "application/json")

    def send(self, *events):
        return self.post("events", {"events": events})

    def tell(self, *events):
        response = self.send(*events)
        assert response.status_code == 200, response.json()
        return response.json()

    def start(self, id):
        self.tell(session(id, title=id), state(id, "working"))


def session(id, **fields):
    return {"type": "session", "session": id} | fields


def state(id, run, **fields):
    return {"type": "state", "session": id, "state": run} | fields


def call(id, **fields):
    return {"type": "entry", "session": id, "key": "c", "kind": "call", "name": "bash"} | fields


def request(id, name, **fields):
    return {"type": "request", "session": id, "id": name, "kind": "permission", "action": "bash"} | fields


def settled(id, name, outcome):
    return {"type": "settled", "session": id, "id": name, "state": outcome}


def stored():
    """Every row that an agent's events can reach, less the marks of when it was written."""
    rows = {
        name: apps.get_model("inbox", name).objects.order_by("pk").values()
        for name in ("Session", "Entry", "InboxItem", "Message")
    }
    return {name: [row | {"revision": 0, "listing_revision": 0} for row in found] for name, found in rows.items()}


def shown(kit, id):
    return kit.api.get(f"/api/sessions/{id}").json()


def write(kit, id, text):
    return kit.api.post(f"/api/sessions/{id}/messages", {"text": text}, "application/json").json()["id"]


@pytest.fixture
def agent(sessionsite):
    made = Raw(sessionsite)
    made.start("a")
    return made


@pytest.fixture
def other(sessionsite):
    made = Raw(sessionsite)
    made.start("theirs")
    made.tell(request("theirs", "their-request"))
    return made


@pytest.mark.parametrize(
    ("event", "status", "field"),
    [
        ({"session": "a"}, 422, "type"),
        ({"type": "listed", "requests": []}, 422, "type"),
        ({"type": "state", "state": "idle"}, 422, "session"),
        (state("a", "asleep"), 422, "state"),
        (state("a/b", "idle"), 422, "session"),
        (state("a", "idle", at=-1), 422, "at"),
        (session("a", titel="Typo"), 422, "titel"),
        (request("a", "q", kind="question", questions=[{}]), 422, "questions[0].text"),
        (request("a", "q", kind="question"), 422, "questions"),
        (session("a", parent="a"), 422, "parent"),
        (session("a", parent="child"), 422, "parent"),
        (session("child", parent="elsewhere"), 422, "parent"),
        (session("a", project="billing"), 403, "project"),
        (state("theirs", "idle"), 403, "session"),
        ({"type": "deleted", "session": "theirs"}, 403, "session"),
        (settled("theirs", "their-request", "allowed"), 403, "session"),
        (session("new", parent="theirs"), 403, "parent"),
        (call("a", child="theirs"), 403, "child"),
        (request("a", "their-request"), 422, "id"),
        (settled("a", "their-request", "allowed"), 422, "id"),
    ],
)
def test_a_bad_batch_is_refused_whole_with_its_index_and_field_each_time(agent, other, event, status, field):
    before = stored()
    for _ in range(2):
        response = agent.send(session("child", parent="a"), request("a", "good"), event)
        assert (response.status_code, response.json()["detail"].split(": ")[0]) == (status, f"events[2].{field}")
    assert stored() == before


@pytest.mark.parametrize("body", ["", "{", "[]", "{}", '{"events": {}}', '{"events": [1]}', b"\xff", "[" * 5000])
def test_a_body_that_is_no_batch_is_refused(agent, body):
    assert agent.client.generic("POST", "/api/agent/events", body, "application/json").status_code == 422


def test_a_body_or_batch_past_the_stated_size_is_refused_with_the_limit(agent):
    before = stored()
    large = agent.send(call("a", text="x" * limits.BODY_BYTES))
    assert (large.status_code, large.json()) == (413, {"detail": "A request holds at most 8 MB."})
    long = agent.send(*[call("a")] * (limits.BATCH_EVENTS + 1))
    assert long.status_code == 422
    assert f"at most {limits.BATCH_EVENTS}" in long.json()["detail"]
    assert stored() == before


def test_a_batch_repeated_at_once_changes_nothing(agent):
    batch = [session("b", parent="a"), state("b", "working"), call("b", cost=1), state("b", "idle")]
    agent.tell(*batch)
    before = stored()
    agent.tell(*batch)
    assert stored() == before


def test_an_older_batch_repeated_later_undoes_nothing(sessionsite, agent):
    first = [
        session("b", title="Old", cost=1, updated_at=T),
        state("b", "working", at=T + 1),
        call("b", status="running", input={"command": "ls"}, at=T + 2),
        request("b", "r", call="c", at=T + 3),
    ]
    agent.tell(*first)
    sessionsite.decide("r", "allow")
    agent.tell(
        call("b", text="done", at=T + 4),
        session("b", title="New", cost=2, updated_at=T + 5),
        state("b", "idle", at=T + 6),
    )
    before = stored()
    agent.tell(*first)
    assert stored() == before


def test_a_request_that_its_agent_withdrew_is_not_brought_back_by_a_repeat(sessionsite, agent):
    agent.tell(request("a", "r"))
    agent.tell(settled("a", "r", "expired"))
    agent.tell(request("a", "r"))
    assert sessionsite.inbox() == []


def test_a_request_that_its_agent_settled_is_not_credited_to_opencode(sessionsite, agent):
    agent.tell(request("a", "r"), settled("a", "r", "denied"))
    assert [item["decided_by"] for item in sessionsite.inbox("denied")] == ["its agent"]


def test_a_token_reaches_only_its_own_sessions_requests_and_messages(sessionsite, agent, other):
    message = write(sessionsite, "theirs", "Private")
    sessionsite.api.post("/api/sessions/a/stop")
    before = stored()
    assert other.get("inbox").json()["stops"] == []
    assert agent.get("inbox").json()["messages"] == []
    assert agent.get("inbox", session="theirs").json() == {"messages": [], "stops": []}
    assert agent.get("requests/their-request").status_code == 404
    assert agent.post("inbox/ack", {"messages": [message]}).status_code == 404
    assert agent.post("inbox/ack", {"stops": ["a", "theirs"]}).status_code == 404
    assert agent.post("sessions/theirs/tools/get_current_session_id", {}).status_code == 404
    for path in ("/api/trees", "/api/sessions/a/tool-calls", "/api/inbox", "/"):
        assert agent.client.get(path).status_code == 403
    assert (
        other.client.post("/api/inbox/their-request/decide", {"action": "allow"}, "application/json").status_code == 403
    )
    assert sessionsite.api.get("/api/agent/inbox").status_code == 403
    assert stored() == before


def test_a_token_reaches_only_its_own_project(sessionsite, agent, other):
    policies.set_policies("shop", {"send": "allow"}, "owner")
    Raw(sessionsite, "billing").start("far")
    listed = agent.post("sessions/a/tools/list_sessions", {}).json()["text"]
    assert ("theirs" in listed, "far" in listed) == (True, False)
    assert agent.post("sessions/a/tools/send", {"session": "far", "message": "Hello"}).status_code == 422
    assert agent.post("sessions/a/tools/ask", {"session": "far", "question": "Why?"}).status_code == 422
    assert stored()["Message"] == []


def test_a_message_comes_until_it_is_acknowledged_and_is_then_seen_once(sessionsite, agent):
    id = write(sessionsite, "a", "Use tabs")
    for _ in range(2):
        assert [(m["id"], m["text"]) for m in agent.get("inbox").json()["messages"]] == [(id, "Use tabs")]
    for _ in range(2):
        assert agent.post("inbox/ack", {"messages": [id]}).status_code == 200
    assert agent.get("inbox").json()["messages"] == []
    assert [message["state"] for message in stored()["Message"]] == ["seen"]
    assert [entry["text"] for entry in stored()["Entry"] if entry["kind"] != "title"] == ["Use tabs"]


def test_a_stop_comes_with_every_answer_until_it_is_acknowledged(sessionsite, agent):
    agent.tell(session("b", parent="a"), state("b", "working"), request("b", "r"))
    sessionsite.api.post("/api/sessions/a/stop")
    for answer in (agent.tell(), agent.get("inbox").json(), agent.get("requests/r").json()):
        assert sorted(answer["stops"]) == ["a", "b"]
    assert agent.post("inbox/ack", {"stops": ["a", "b"]}).json() == {"stops": []}
    assert shown(sessionsite, "a")["tree_state"] == "stopped"
    assert agent.get("requests/r").json()["state"] == "expired"


def test_a_stopped_session_resumes_with_the_same_words_that_started_it(sessionsite, agent):
    sessionsite.api.post("/api/sessions/a/stop")
    agent.post("inbox/ack", {"stops": ["a"]})
    write(sessionsite, "a", "Go on")
    agent.start("a")
    assert shown(sessionsite, "a")["state"] == "working"


def test_an_agent_that_falls_silent_turns_unknown_and_recovers_with_its_request(sessionsite, agent):
    agent.tell(request("a", "r"))
    agents.notice_silence()
    assert shown(sessionsite, "a")["state"] == "waiting"
    for sign_of_life in (agent.tell, lambda: agent.get("inbox"), lambda: agent.get("requests/r")):
        Server.objects.update(last_contact_at=clock.now() - (limits.AGENT_SILENCE_SECONDS + 1) * clock.SECOND)
        agents.notice_silence()
        assert shown(sessionsite, "a")["state"] == "unknown"
        sign_of_life()
        assert shown(sessionsite, "a")["state"] == "waiting"
    assert sessionsite.decide("r", "allow")["state"] == "allowed"
