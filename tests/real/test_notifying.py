"""A person who is not looking is told, once."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.rig.model import together
from tests.rig.wait import until

# Headless Chromium has no tab in the background, and no desktop on which to show a notification.
IN_BACKGROUND = """
Object.defineProperty(document, "hidden", { value: true })
window.raised = []
window.Notification = class {
  static permission = "granted"
  constructor(title, { body }) { raised.push(Object.assign(this, { body })) }
}
"""


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_background_tabs_carry_the_count_and_raise_one_notification_between_them(oc2, new_site, browser):
    site = new_site(oc2)
    context = browser.open(site).context
    context.add_init_script(IN_BACKGROUND)
    tabs = [*context.pages, context.new_page(), context.new_page()]
    for tab, path in zip(tabs, ("/", "/inbox/", "/history/"), strict=True):
        tab.goto(path)

    def raised():
        return sorted(body for tab in tabs for body in tab.evaluate("raised.map(one => one.body)"))

    root = oc2.start("Root", oc2.shell("touch secret"))
    for tab in tabs:
        expect(tab).to_have_title(re.compile(r"^\(1\) "))
        assert ">1</text>" in unquote(tab.locator("link[rel=icon]").get_attribute("href"))
    until(raised)

    site.decide(site.wait_inbox()[0], "allow")
    oc2.finish(root)
    until(lambda: len(raised()) > 1)
    assert raised() == ["shop › Root has finished", "shop › Root needs approval"]
    for tab in tabs:
        expect(tab).to_have_title(re.compile(r"^[^(]"))
        assert not tab.locator("link[rel=icon]").get_attribute("href").startswith("data:")


def test_apprise_gets_a_test_then_one_notice_for_a_burst_and_one_for_the_whole_tree(oc2, new_site, browser, receiver):
    oc, site, received = oc2, new_site(oc2, env={"SESSIONSITE_NOTIFY_SECONDS": "6"}), receiver.received
    page = browser.open(site, "/settings/")
    page.get_by_label("An Apprise URL").fill("my phone")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("That is not an Apprise URL")).to_be_visible()
    page.get_by_label("An Apprise URL").fill(f"json://me:hunter2@127.0.0.1:{receiver.server_port}/")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("Sent.", exact=True)).to_be_visible()
    assert [notice["title"] for notice in received] == ["Sessionsite test"]
    assert "hunter2" not in page.content()

    burst = together(*(oc.shell(f"touch secret-{n}") for n in range(3)))
    root = oc.start("Root", oc.delegate("Child", {"hold": "child"} | burst, background=True))
    oc.finish(root)
    oc.model.release("child")
    items = site.wait_inbox(3)
    notice = until(lambda: received[1])
    assert notice["title"] == "Sessionsite: 3 requests waiting"
    assert notice["message"].count("shop › Root › Child needs approval") == 3
    assert "secret" not in json.dumps(notice)
    links = re.findall(r"http\S+", notice["message"])
    assert sorted(links) == sorted(f"{site.url}/inbox/{item['id']}/" for item in items)
    page.goto(f"{site.url}/inbox/{items[1]['id']}/")
    expect(page.locator("[data-item]")).to_have_attribute("data-item", items[1]["id"])

    for item in items:
        site.decide(item, "allow")
    ended = until(lambda: received[2], 30)
    assert ended["title"] == "Sessionsite: 1 tree ended"
    assert ended["message"].splitlines() == ["shop › Root has finished", f"{site.url}/sessions/{root}/"]
    assert not oc.running()
    assert len(received) == 3
