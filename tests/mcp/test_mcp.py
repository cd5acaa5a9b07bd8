"""The door at /mcp: who gets in, and who they are taken to be."""

import sys

import httpx2
import pytest
from asgiref.sync import async_to_sync

from inbox.accounts import access
from inbox.mcp import gate
from inbox.models import Message, Server
from inbox.store import changes
from inbox.store.batch import writing
from inbox.talk import tool_credentials

pytest_plugins = ["tests.world"]
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def secret(world):
    for id, parent in {"ses_a": None, "ses_b": None, "ses_child": "ses_a"}.items():
        world.start(id, parent)
    return tool_credentials.issue(world.server)


@async_to_sync
async def post(secret, method="tools/list", params=None, **headers):
    # The SDK's manager runs once, in one event loop, and each call here has a loop of its own.
    gate.sdk.cache_clear()
    sys.modules.pop("inbox.mcp.server", None)
    headers |= {"Accept": "application/json, text/event-stream"} | (
        {"Authorization": f"Bearer {secret}"} if secret else {}
    )
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(gate.application), trust_env=False) as client:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return await client.post("http://testserver/mcp", json=request, headers=headers)


def call(secret, caller, tool="get_current_session_id", **arguments):
    meta = {} if caller is None else {"_meta": {"ai.opencode/sessionID": caller}}
    result = post(secret, "tools/call", {"name": tool, "arguments": arguments} | meta).json()["result"]
    return ("Refused: " if result.get("isError") else "") + result["content"][0]["text"]


def test_only_a_live_tools_credential_on_our_own_host_gets_in(secret):
    with writing() as batch:
        browser = access.sign_in(batch, access.owner(), "operator")
    for other in ("", "ss_wrong", access.new_token("operator"), access.new_token("viewer"), *browser):
        assert post(other).status_code == 401
    assert post("", Cookie=f"sessionsite={browser[0]}").status_code == 401
    assert post(secret, Origin="http://other.example").status_code == 403
    assert post(secret, Host="other.example").status_code == 403
    assert post(secret).status_code == 200
    access.revoke(access.find(secret, "tools").id, by=access.find(access.new_token("operator"), "api"))
    assert post(secret).status_code == 401


def test_there_are_eight_tools_and_none_has_an_optional_argument(secret):
    schemas = [tool["inputSchema"] for tool in post(secret).json()["result"]["tools"]]
    assert len(schemas) == 8
    assert all(schema.get("required", []) == list(schema["properties"]) for schema in schemas)


def test_a_credential_speaks_only_for_its_own_servers_sessions(world, secret, monkeypatch):
    until = changes.until
    monkeypatch.setattr(changes, "until", lambda find, seconds, *topics: until(find, 0, *topics))
    other = tool_credentials.issue(world.add_server())
    assert call(other, "ses_a", "send", session="ses_b", message="Hi").startswith("Refused: Sessionsite does not know")
    assert call(other, "ses_a") == call(other, "ses_unheard_of")
    assert not Message.objects.exists()


def test_on_2x_the_caller_is_never_taken_from_the_arguments(secret):
    assert call(secret, "ses_a", _caller="ses_b").startswith("Your session id is ses_a.")
    for caller in (None, "", 7):
        assert call(secret, caller, _caller="ses_b").startswith("Refused: Sessionsite cannot tell")


def test_on_1x_the_caller_is_the_plugins_stamp(world, secret):
    Server.objects.update(kind="opencode1")
    assert call(secret, None, _caller="ses_child") == "Your session id is ses_child. Your parent's is ses_a."
    assert "run `sessionsite tools on`" in call(secret, "ses_a")


def test_an_extra_id_does_no_harm_and_a_bad_call_is_told_the_cure(world, secret):
    call(secret, "ses_child", "send_message_to_parent", message="Half\0done", child_session_id="current")
    assert [(m.sender_id, m.text) for m in world.messages("ses_a")] == [("ses_child", "Half␀done")]
    assert call(secret, "ses_a", "ask", session=None).startswith("Refused: Pass session and question as text")
    assert "Use one of: get_current_session_id" in call(secret, "ses_a", "tell")
