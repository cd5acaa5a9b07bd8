"""What each role may do, route by route. A new route fails here until it is given a place."""

import re

import pytest
from django.test import Client
from django.urls import get_resolver

from inbox.accounts import access, people
from inbox.models import Server, Token
from inbox.refusals import Refusal
from tests.web.test_guard import routes

pytest_plugins = ["tests.world"]

PASSWORD = "a long walk home"
TABLE = {
    "nobody viewer operator agent": "GET /healthz, GET /sign-in/, POST /sign-in/, GET /sign-in/*/",
    "viewer operator agent": "GET /api/openapi.json",
    "viewer operator": """
        GET /sessions/*/export.md, GET /sessions/*/changes/, GET /sessions/*/changes/checkout/,
        GET /sessions/*/changes/checkout/*/, GET /changed-files/*/, GET /api/trees/*/changes,
        GET /, GET /inbox/, GET /inbox/*/always/, GET /history/, GET /history/decisions.csv, GET /search/, GET /new/,
        GET /rules/, GET /servers/, GET /settings/, GET /access/, POST /access/*/revoke/, GET /entries/*/,
        GET /entries/*/ending/,
        GET /entries/*/whole/, GET /sessions/*/, GET /sessions/*/timeline/, GET /sessions/*/older/,
        GET /inbox/*/, GET /inbox/*/call/, GET /entries/*/call/, GET /api/sessions/*/entries,
        GET /usage/, GET /api/usage, GET /api/trees/*/budget,
        GET /sessions/*/finished/, GET /api/, GET /api/trees, GET /api/trees/*, GET /api/sessions/*,
        GET /api/sessions/*/tool-calls, GET /api/sessions/*/messages, GET /api/inbox, GET /api/inbox/*, GET /api/search
    """,
    "operator": """
        POST /sessions/*/choices/,
        POST /inbox/*/decide/, POST /new/choices/, POST /new/start/, POST /sessions/*/archive/, POST /sessions/*/stop/,
        POST /sessions/*/seen/, POST /search/load/,
        POST /sessions/*/messages/, POST /entries/*/resume/, POST /messages/*/withdraw/, POST /messages/*/wake/,
        POST /rules/*/revoke/, POST /rules/budget/, POST /servers/add/, POST /servers/*/remove/,
        POST /servers/*/follow/, POST /servers/*/connect/,
        POST /servers/*/revoke/, POST /servers/*/plugin/, POST /settings/tools/, POST /settings/policies/,
        POST /settings/notify/, POST /settings/notify/*/test/, POST /settings/notify/*/remove/,
        POST /api/sessions, POST /api/sessions/*/messages,
        POST /api/sessions/*/stop, POST /api/inbox/*/decide, PUT /api/trees/*/budget
    """,
    "agent": """
        POST /api/agent/events, GET /api/agent/requests/*, GET /api/agent/inbox, POST /api/agent/inbox/ack,
        POST /api/agent/sessions/*/tools/*
    """,
}


@pytest.mark.parametrize(
    ("role", "holder"),
    [("nobody", None), ("agent", "program")]
    + [(role, holder) for role in ("viewer", "operator") for holder in ("program", "browser")],
)
def test_each_role_reaches_exactly_the_routes_in_the_table(world, sessionsite, role, holder):
    Server.objects.update(followed=False)
    client, reached = getattr(world, holder)(role) if holder else Client(), set()
    for route in routes(get_resolver().url_patterns):
        shape = re.sub("<.*?>", "*", route)
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            status = client.generic(method, shape.replace("*", "999999")).status_code
            assert status < 500, (method, shape)
            # Signing in is open to all, and answers a wrong secret with 401.
            if status not in (403, 405) and (status != 401 or shape.startswith("/sign-in/")):
                reached.add(f"{method} {shape}")
    # These two change nothing, and give every method the same answer.
    reached = {re.sub(r"\w+(?= /api/(openapi.json)?$)", "GET", call) for call in reached}
    assert reached == {call.strip() for who, calls in TABLE.items() if role in who.split() for call in calls.split(",")}


def test_a_viewer_revokes_only_what_is_their_own(world):
    people.save("bob", "viewer", PASSWORD)
    world.browser(), world.program(), world.program("agent")
    handed_out, bob = world.program("viewer"), access.new_token(None, "bob")
    access.new_token(None, "bob")
    ids = list(Token.objects.order_by("id").values_list("id", flat=True))

    def revoked_by(client, ids):
        return [id for id in ids if client.post(f"/access/{id}/revoke/").status_code == 200]

    assert revoked_by(handed_out, ids[:3] + ids[:2:-1]) == [ids[3]]
    assert revoked_by(Client(headers={"Authorization": f"Bearer {bob}"}), ids[:3] + ids[:3:-1]) == ids[:3:-1]


def test_the_owner_is_always_an_operator(world):
    assert people.save("Owner", None, PASSWORD).is_staff
    with pytest.raises(Refusal, match="always an operator"):
        people.save("owner", "viewer", None)
    with pytest.raises(Refusal, match="cannot be removed"):
        people.remove("owner")


def test_someone_removed_comes_back_as_a_viewer_with_no_old_credential(world):
    people.save("ada", "operator", PASSWORD)
    token = access.new_token(None, "ada")
    people.remove("ada")
    assert not people.save("ada", None, PASSWORD).is_staff
    assert access.find(token, "api") is None
