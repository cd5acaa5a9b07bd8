"""A browser sends our cookie to every server on the host. That must give such a server nothing."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

TITLE = "Rotate the keys"


@pytest.fixture
def dev_server():
    """Stands in for a project's own server, and keeps the headers of each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.received.append(self.headers)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<h1>Shop</h1>")

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_what_another_port_is_sent_opens_no_page_call_or_socket(agent_site, browser, dev_server):
    agent, site = agent_site
    session = agent.session(TITLE)
    page = browser.open(site, f"/sessions/{session.id}/")
    expect(page.locator("main")).to_contain_text(TITLE)

    page.goto(f"http://127.0.0.1:{dev_server.server_port}/")
    assert page.evaluate("localStorage.length") == 0
    sent = {name: value for name, value in dev_server.received[0].items() if name != "Host"}
    assert "sessionsite" in sent["Cookie"]
    with site.client() as client:
        for path in ("/", f"/sessions/{session.id}/", "/search/?q=rotate", "/api/trees"):
            assert TITLE not in client.get(path, headers=sent).text
            assert client.get(path, headers={"Cookie": sent["Cookie"]}).status_code == 401
    address = f"ws://127.0.0.1:{site.port}/live/?page=overview"
    with pytest.raises(InvalidStatus):
        connect(address, origin=site.url, additional_headers={"Cookie": sent["Cookie"]}, proxy=None).close()

    # Nor can its page spoil the stored key, by a link that holds another.
    page.goto(f"{site.url}/#key=wrong")
    page.reload()
    agent.session("Started since")
    expect(page.get_by_role("link", name="Started since")).to_be_visible()


def test_every_kind_of_address_opens_in_a_signed_in_browser(agent_site, browser):
    agent, site = agent_site
    session = agent.session(TITLE)
    session.say("<b>first</b>\n" + "line\n" * 1000, kind="prompt")
    request = session.request_approval("bash", command="git push")
    page = browser.open(site).context.new_page()

    page.goto(f"/inbox/{request.id}/?from=a%20notification#top")
    assert page.url == f"{site.url}/inbox/{request.id}/?from=a%20notification#top"
    page.get_by_role("button", name="Allow", exact=True).click()
    assert request.wait()

    page.goto(f"/sessions/{session.id}/")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator("pre")).to_contain_text("<b>first</b>")
    page.go_back()
    expect(page.locator("#entries")).to_contain_text("<b>first</b>")

    page.goto("/api/openapi.json")
    expect(page.locator("pre")).to_contain_text('"/api/trees"')
    page.goto("/sessions/none/")
    expect(page.get_by_role("heading")).to_contain_text("no such session")
    with page.expect_download() as download:
        page.goto("/history/decisions.csv", wait_until="commit")
    assert "git push" in download.value.path().read_text()
    assert download.value.suggested_filename == "sessionsite-decisions.csv"
    page.wait_for_url(f"{site.url}/")

    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("You are not signed in.")
