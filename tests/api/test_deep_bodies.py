import json

import pytest

pytest_plugins = ["tests.world"]

# The body, its list of events, the event and its input are four levels themselves.
REQUEST = """{"events": [
    {"type": "state", "session": "root", "state": "working"},
    {"type": "request", "session": "root", "id": "deep", "kind": "permission", "action": "run", "input": {"a": %s}}
]}"""


def post(world, value):
    return world.program("agent").post("/api/agent/events", REQUEST % value, content_type="application/json")


@pytest.mark.parametrize("arrays", [97, 970, 100_000])
def test_a_body_that_is_nested_too_deeply_is_refused_with_the_limit(world, arrays):
    response = post(world, "[" * arrays + "]" * arrays)
    assert response.status_code == 422
    assert "at most 100 levels deep" in response.json()["detail"]


@pytest.mark.parametrize("value", ["[" * 96 + "7" + "]" * 96, json.dumps('\\"' + "[" * 500)], ids=["arrays", "text"])
def test_a_body_within_the_limit_is_shown_whole_and_can_be_denied(world, value):
    assert post(world, value).status_code == 200
    operator = world.program()
    assert operator.get("/api/inbox").json()["items"][0]["detail"]["input"] == {"a": json.loads(value)}
    assert "[" * 96 in world.browser().get("/inbox/").text
    response = operator.post("/api/inbox/deep/decide", {"action": "deny"}, content_type="application/json")
    assert response.json()["state"] == "denied"
