"""Each address is told once, within its service's limits, whatever becomes of the others."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import apprise
import pytest

from inbox import clock, events, limits
from inbox.notifications import delivery

pytest_plugins = ["tests.world"]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.may_answer.wait(self.server.answers_after)
        self.send_response(self.server.status)
        self.end_headers()


@pytest.fixture
def new_service(world):
    """Starts a service on loopback, and adds its address on the Settings page."""
    servers = []

    def start(status=200, answers_after=0, **form):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
        server.received, server.status = [], status
        server.answers_after, server.may_answer = answers_after, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        add_address(world, f"json://me:hunter2@127.0.0.1:{server.server_port}/", **form)
        return server

    yield start
    for server in servers:
        server.may_answer.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def later(monkeypatch):
    """Does what the worker does: now, and again once the clock has been moved on."""
    real_now, skipped = clock.now, [0]
    monkeypatch.setattr(clock, "now", lambda: real_now() + skipped[0])

    def work():
        for address_id in delivery.schedule()[0]:
            delivery.send_due(address_id)

    def skip(seconds):
        work()
        skipped[0] += seconds * clock.SECOND
        work()

    return skip


def add_address(world, url, **form):
    response = world.browser().post("/settings/notify/", {"url": url, **form})
    assert response.status_code == 200, response.content


def settings_page(world):
    return world.browser().get("/settings/").text


def titles(service):
    return [message["title"].removeprefix("Sessionsite: ") for message in service.received]


def ask(world, *requests, command="touch a", title="Root"):
    world.start("root", title=title)
    for request in requests:
        world.ask("root", request, command)


def test_a_request_that_already_waits_is_sent_to_a_new_address_and_not_again_to_an_old_one(world, new_service, later):
    ask(world, "first")
    later(60)
    old = new_service()
    later(1)
    new = new_service()
    later(60)
    assert titles(old) == titles(new) == ["1 request waiting"]


def test_a_request_that_is_settled_in_time_is_not_sent(world, new_service, later):
    service = new_service()
    ask(world, "first")
    later(20)
    world.tell(events.RequestSettled(session="root", id="first", state="allowed"))
    later(60)
    assert service.received == []
    assert delivery.schedule() == ([], None)


def test_an_address_that_failed_is_tried_again_and_the_other_is_not(world, new_service, later):
    working, failing = new_service(), new_service(status=500)
    ask(world, "first")
    world.start("other")
    world.run("other", "idle")
    later(31)
    assert "The last one failed" in settings_page(world)
    failing.status = 200
    for _ in range(3):
        later(60)
    assert titles(working) == ["1 request waiting, 1 tree ended"]
    assert titles(failing) == ["1 request waiting, 1 tree ended"] * 2
    assert "The last one failed" not in settings_page(world)


def test_a_service_that_keeps_refusing_is_tried_ever_less_often_and_then_no_more(world, new_service, later):
    service = new_service(status=500)
    ask(world, "first")
    later(31)
    for _ in range(8):
        later(10)
    assert len(service.received) == 4  # after 0, 10, 30 and 70 seconds
    for _ in range(limits.NOTIFICATION_TRIES):
        later(3600)
    assert len(service.received) == limits.NOTIFICATION_TRIES


def test_a_test_that_arrives_brings_what_was_refused_forward(world, new_service, later):
    service = new_service(status=500)
    ask(world, "first")
    later(31)
    service.status = 200
    world.browser().post(re.search(r"/settings/notify/\d+/test/", settings_page(world))[0])
    later(0)
    assert titles(service) == ["1 request waiting", "Sessionsite test", "1 request waiting"]


def test_the_end_of_a_tree_that_runs_again_is_not_sent_late(world, new_service, later):
    service = new_service(status=500)
    world.start("root")
    world.run("root", "idle")
    later(4)
    world.run("root", "working")
    later(60)
    assert titles(service) == ["1 tree ended"]


def test_a_service_that_is_slower_than_apprise_expects_gets_it_once(world, new_service, later, monkeypatch):
    monkeypatch.setattr(apprise.URLBase, "socket_read_timeout", 0.05)
    service = new_service(answers_after=0.2)
    ask(world, "first")
    for _ in range(3):
        later(60)
    assert titles(service) == ["1 request waiting"]
    assert "The last one failed" not in settings_page(world)


def test_a_service_that_never_answers_gets_it_once_and_is_marked(world, new_service, later, monkeypatch):
    monkeypatch.setattr(apprise.URLBase, "socket_read_timeout", 0.05)
    monkeypatch.setattr(limits, "NOTIFICATION_ANSWER_SECONDS", 0.1, raising=False)
    service = new_service(answers_after=None)
    ask(world, "first")
    for _ in range(3):
        later(60)
    service.may_answer.set()
    service.shutdown()
    assert len(service.received) <= 1
    assert "The last one failed" in settings_page(world)


@pytest.mark.parametrize("requests", [1, 12])
@pytest.mark.parametrize(
    "url",
    [
        f"pover://{'u' * 30}@{'a' * 30}",
        f"discord://{'1' * 24}/{'t' * 64}",
        "tgram://123456789:abcdefg_hijklmnop/1",
        f"twilio://AC{'a' * 32}:{'b' * 32}@15551234567/15551234568",
    ],
    ids=["pushover", "discord", "telegram", "sms"],
)
def test_a_message_fits_its_service_and_keeps_a_whole_link(world, later, monkeypatch, url, requests):
    service, sent = apprise.Apprise.instantiate(url), []
    monkeypatch.setattr(type(service), "send", lambda self, body, title, **more: sent.append(title + body) or True)
    add_address(world, url, commands="on")
    ask(world, *(f"request-{n}" for n in range(requests)), command="echo é " * 40, title="A long title " * 10)
    later(31)
    [message] = sent
    assert len(message.encode()) <= service.body_maxlen
    assert re.search(rf"{requests}(&nbsp;| )request", message)
    assert message.endswith("/inbox/request-0/" if requests == 1 else "/inbox/")


def test_hidden_characters_are_spelled_out_in_a_notification(world, new_service, later):
    service = new_service(commands="on")
    ask(world, "first", command="echo \x1b[2K\u202eé", title="Ro\x07ot")
    later(31)
    text = service.received[0]["message"].splitlines()[0]
    assert text == "shop › Ro<U+0007>ot needs approval: echo <U+001B>[2K<U+202E>é"


def test_addresses_of_one_service_are_told_apart_and_show_no_secret(world, new_service):
    services = [new_service(), new_service(), new_service(name="My phone")]
    page = settings_page(world)
    assert re.findall(r'<div class="switch">\s*<p>\s*<b>(.*?)</b>', page) == ["JSON", "JSON 2", "My phone"]
    assert not any(secret in page for secret in ("hunter2", *(f":{each.server_port}" for each in services)))
    world.browser().post(re.findall(r"/settings/notify/\d+/test/", page)[1])
    assert "“JSON 2”" in services[1].received[0]["message"]


def test_a_name_that_another_address_has_is_refused(world, new_service):
    new_service(name="Phone")
    response = world.browser().post("/settings/notify/", {"url": "json://127.0.0.1:1/", "name": " Phone "})
    assert response.status_code == 422
    assert "Another address is named" in response.text


def test_a_removed_address_is_sent_nothing_more(world, new_service, later):
    service = new_service()
    ask(world, "first")
    later(1)
    remove = re.search(r"/settings/notify/\d+/remove/", settings_page(world))[0]
    assert [world.browser().post(remove).status_code for _ in range(2)] == [200, 200]
    later(60)
    assert service.received == []
