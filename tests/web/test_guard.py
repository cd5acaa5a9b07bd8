import re
from unittest.mock import patch

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.apps import apps
from django.test import Client
from django.urls import get_resolver

from inbox import clock
from inbox.accounts import access
from inbox.models import Site, Token
from inbox.store.batch import writing
from inbox.talk import tool_credentials
from inbox.web.socket import SIGNED_OUT, LiveConsumer

pytest_plugins = ["tests.world"]

READS, ACTS = ("GET", "HEAD"), ("POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE")


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


@pytest.fixture
def walk(world):
    """Calls every route on rows that exist, checks that nothing is given or changed, and returns the statuses."""
    world.start("x", title="Private")
    world.ask("x", "x", "echo Private")

    def stored():
        return [list(model.objects.values()) for model in apps.get_app_config("inbox").get_models()]

    def walk(client, methods, skip=(), **headers):
        before, statuses = stored(), {}
        for route in set(routes(get_resolver().url_patterns)) - {"/healthz", "/sign-in/", *skip}:
            number = world.server.id if "servers" in route else world.entry("x", "x").id
            url = re.sub("<.*?>", "x", re.sub("<int:.*?>", str(number), route))
            for method in methods:
                response = client.generic(method, url, '{"action": "allow", "text": "Hi"}', headers=headers)
                assert b"Private" not in response.content, url
                assert "default-src 'none'" in response["Content-Security-Policy"] or response.status_code == 400
                statuses.setdefault(response.status_code, []).append(f"{method} {url}")
        assert stored() == before
        assert not world.source.mock_calls
        return statuses

    return walk


LINK = "/sign-in/<str:secret>/"


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer ss_wrong"}, {"Cookie": "sessionsite=ss_wrong"}])
def test_without_a_credential_no_route_gives_or_changes_anything(walk, headers):
    statuses = walk(Client(), READS + ACTS, **headers)
    assert {call.split()[1] for call in statuses.pop(405)} == {"/sign-in/x/"}
    assert statuses.keys() == {401}
    assert {"GET /", "GET /api/openapi.json", "POST /api/inbox/x/decide"} < set(statuses[401])


def test_a_cookie_without_its_key_can_neither_read_nor_act(world, walk):
    client = world.browser(with_key=False)
    assert walk(client, READS + ACTS, [LINK]).keys() == {401}
    assert walk(client, ["GET", "POST"], [LINK], Accept="text/html", **{"X-Sessionsite-Key": "wrong"}).keys() == {401}
    assert walk(client, ACTS, [LINK], Accept="text/html").keys() == {401}


def test_a_browser_that_opens_an_address_gets_the_same_loader_whatever_the_address(world, walk):
    client, html = world.browser(with_key=False), {"Accept": "text/html"}
    assert walk(client, ["GET"], [LINK], **html).keys() == {200}
    [loader] = {client.get(path, headers=html).content for path in ("/", "/sessions/x/", "/sessions/no/", "/api/trees")}
    assert b"loader.js" in loader


def test_a_browser_is_signed_out_after_thirty_days(world, monkeypatch):
    client, signed_in_at = world.browser(), clock.now()
    for days, status in ((29, 200), (31, 401)):
        monkeypatch.setattr(clock, "now", lambda days=days: signed_in_at + days * clock.DAY)
        assert client.get("/").status_code == status


def test_a_viewer_can_read_and_sign_out_but_not_act(world, walk):
    for client in (world.program("viewer"), world.browser("viewer")):
        assert walk(client, ACTS, [LINK, "/access/<int:id>/revoke/"]).keys() == {403}
        assert client.get("/api/inbox").json()["count"] == 1
    client.post(f"/access/{Token.objects.get(kind='browser').id}/revoke/")
    assert client.get("/").status_code == 401


def test_an_agent_reads_and_decides_nothing(world, walk):
    own = [route for route in routes(get_resolver().url_patterns) if re.match("/api/(agent/|openapi)", route)]
    assert walk(world.program("agent"), ["GET", "POST"], [LINK, *own]).keys() == {403}


def test_a_tools_credential_reaches_no_page_and_no_api(world, walk):
    secret = tool_credentials.issue(world.server)
    for headers in ({"Authorization": f"Bearer {secret}"}, {"Cookie": f"sessionsite={secret}"}):
        assert walk(Client(), ["GET", "POST"], [LINK], **headers).keys() == {401}


@pytest.mark.parametrize("origin", ["http://other.example", "http://testserver:3000", "null"])
def test_another_origin_is_refused_whatever_it_holds(world, walk, origin):
    assert walk(world.browser(), ["GET", "POST"], Origin=origin).keys() == {403}


def test_another_host_name_is_refused_whatever_it_holds(world):
    response = world.browser().get("/api/trees", headers={"Host": "other.example"})
    assert (response.status_code, "SESSIONSITE_URL" in response.json()["detail"]) == (400, True)


def test_a_password_meant_for_a_proxy_does_not_hide_the_cookie(world):
    assert world.browser().get("/", headers={"Authorization": "Basic YTpi"}).status_code == 200


def test_a_link_signs_one_browser_in_and_is_good_for_nothing_else(world):
    Site.objects.update(url="http://testserver")
    world.start("x")
    link, first, second = access.new_link(), Client(), Client()
    assert second.get("/api/trees", headers={"Authorization": f"Bearer {link.split('/')[-2]}"}).status_code == 401
    key = first.get(link)["Location"].partition("#key=")[2]
    assert first.cookies["sessionsite"]["httponly"]
    headers = {"X-Sessionsite-Key": key, "Origin": "http://testserver"}
    assert first.post("/sessions/x/messages/", {"text": "Hi"}, headers=headers).status_code == 200
    assert (second.get(link).status_code, second.get("/").status_code) == (401, 401)


@pytest.mark.django_db(transaction=True)
def test_the_socket_opens_only_to_a_person_on_our_own_host_and_origin(world):
    @async_to_sync
    async def opens(key="", **headers):
        pairs = [(name.encode(), value.encode()) for name, value in ({"host": "testserver"} | headers).items()]
        socket = WebsocketCommunicator(LiveConsumer.as_asgi(), "/live/?page=inbox", pairs, [f"key.{key}"])
        connected, _ = await socket.connect(10)
        await socket.disconnect(timeout=10)
        return connected

    with writing() as batch:
        secret, key = access.sign_in(batch, access.owner(), "viewer")
    cookie, origin = f"sessionsite={secret}", "http://testserver"
    assert opens(key, cookie=cookie, origin=origin)
    assert not opens(cookie=cookie, origin=origin)
    assert not opens("wrong", cookie=cookie, origin=origin)
    assert opens(authorization=f"Bearer {access.new_token('viewer')}")
    assert not opens()
    assert not opens(origin=origin)
    assert not opens(key, cookie=cookie)
    assert not opens(key, cookie="sessionsite=ss_wrong", origin=origin)
    assert not opens(key, cookie=cookie, origin="http://testserver:3000")
    assert not opens(key, cookie=cookie, origin="http://other.example", host="other.example")
    assert not opens(authorization=f"Bearer {access.new_token('agent')}")
    assert not opens(authorization=f"Bearer {tool_credentials.issue(world.server)}")


@pytest.mark.django_db(transaction=True)
def test_an_open_socket_closes_when_its_credential_expires(world):
    headers = [(b"host", b"testserver"), (b"authorization", f"Bearer {access.new_token('viewer')}".encode())]
    Token.objects.update(expires_at=clock.now() + clock.DAY)

    async def skip_to_the_time_out(seconds=None):
        assert seconds == pytest.approx(24 * 3600, abs=600)
        await Token.objects.aupdate(expires_at=1)

    @async_to_sync
    async def closing_code():
        socket = WebsocketCommunicator(LiveConsumer.as_asgi(), "/live/?page=inbox", headers)
        await socket.connect(10)
        while (message := await socket.receive_output(10))["type"] != "websocket.close":
            pass
        await socket.disconnect(timeout=10)
        return message["code"]

    with patch("inbox.web.socket.changes") as changes:
        changes.Watch().__enter__().wait = skip_to_the_time_out
        assert closing_code() == SIGNED_OUT
