import pytest

from inbox import limits, sources
from inbox.events import Question, RequestSeen

pytest_plugins = ["tests.world"]

JSON = "application/json"


@pytest.fixture
def api(world):
    world.start("root", cost=1)
    world.start("child", "root", cost=0.5)
    world.call("root", "c", name="task", child="child")
    world.ask("child", "per_1", "cd .git && touch a")
    return world.program()


def holds(body, **fields):
    assert {name: body[name] for name in fields} == fields


def test_sessions_calls_and_items_have_their_public_shapes(api):
    (root,) = api.get("/api/trees").json()["items"]
    holds(root, id="root", title="root", parent_id=None, root_id="root", state="working", tree_state="waiting")
    holds(root, cost=1, tree_cost=1.5)
    assert {session["id"] for session in api.get("/api/trees/root").json()["items"]} == {"root", "child"}
    holds(api.get("/api/sessions/child").json(), parent_id="root", state="waiting")
    (call,) = api.get("/api/sessions/root/tool-calls").json()["items"]
    holds(call, name="task", status="running", input={"command": "ls"}, output="", child_id="child")
    (item,) = api.get("/api/inbox").json()["items"]
    holds(item, id="per_1", kind="permission", state="pending", session_id="child", summary="cd .git && touch a")
    holds(item, actions=["allow", "always", "allow_call", "deny", "deny_and_stop"], decided_by=None)
    assert "/api/inbox/{id}/decide" in api.get("/api/openapi.json").json()["paths"]


def test_the_copy_of_a_call_in_a_fork_names_no_child(api, world):
    world.start("fork")
    world.call("fork", "c", status="completed", child="child")
    holds(api.get("/api/sessions/fork/tool-calls").json()["items"][0], child_id=None)


def test_a_list_is_paged_and_counts_everything(api, world):
    for n in range(2, 6):
        world.ask("child", f"per_{n}")
    page = api.get("/api/inbox?limit=2&offset=1").json()
    assert ([item["id"] for item in page["items"]], page["count"]) == (["per_2", "per_3"], 5)
    assert api.get("/api/inbox?limit=1000&offset=9").json() == {"items": [], "count": 5}


def test_the_first_decision_wins_and_is_sent_once(api, world):
    first, second = (api.post("/api/inbox/per_1/decide", {"action": action}, JSON) for action in ("allow", "deny"))
    holds(first.json(), state="allowed", decided_by="owner", actions=[])
    assert (second.status_code, second.json()) == (409, {"detail": "Too late. Allowed by owner."})
    assert world.source.reply.call_count == 1
    assert [api.get(f"/api/inbox?state={state}").json()["count"] for state in ("pending", "allowed")] == [0, 1]


def test_a_decision_that_was_not_taken_leaves_the_item_open(api, world):
    world.source.reply.side_effect = sources.Unreachable("Nothing answers.")
    assert api.post("/api/inbox/per_1/decide", {"action": "allow"}, JSON).status_code == 502
    assert "allow" in api.get("/api/inbox/per_1").json()["actions"]


def test_a_question_is_answered_a_message_queued_and_a_tree_stopped(api, world):
    world.tell(RequestSeen(session="root", id="que_1", kind="question", questions=[Question(text="Which?")]))
    holds(api.post("/api/inbox/que_1/decide", {"action": "answer", "answers": [["A"]]}, JSON).json(), state="answered")
    holds(api.post("/api/sessions/root/messages", {"text": "Hi\0"}, JSON).json(), state="queued", text="Hi\u2400")
    assert api.post("/api/sessions/root/stop").status_code == 200
    assert [call.args[0].id for call in world.source.interrupt.call_args_list] == ["root", "child"]


def test_every_error_is_one_detail_with_its_status(api):
    decide, message = "/api/inbox/per_1/decide", "/api/sessions/root/messages"
    missing = ["", "nothing", "trees/no", "sessions/no", "sessions/no/tool-calls", "inbox/no"]
    bad_queries = ["limit=1001", "limit=-1", "limit=x", "offset=-1", f"offset={10**30}", "state=odd"]
    bad_bodies = [b"", b"{", b"[]", b"null", b"7", b"\xff", b"[" * 100_000, {"action": "answer"}, {"action": 1}]
    cases = [(404, api.get(f"/api/{path}")) for path in missing]
    cases += [(422, api.get(f"/api/inbox?{query}")) for query in bad_queries]
    cases += [(422, api.post(decide, body, JSON)) for body in bad_bodies]
    cases += [(413, api.post(message, {"text": "x" * (n + 1)}, JSON)) for n in (limits.PERSON_TEXT, limits.BODY_BYTES)]
    cases += [(422, api.post(message, {"text": " "}, JSON)), (405, api.get(decide))]
    for status, response in cases:
        assert (response.status_code, response["Content-Type"].split(";")[0]) == (status, JSON), response.request
        assert isinstance(response.json()["detail"], str)
