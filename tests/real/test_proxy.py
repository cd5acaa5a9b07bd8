"""Behind nginx, with TLS and a sub-path, set up as the manual says."""

import re
import ssl

import httpx2
from playwright.sync_api import expect

from tests.real.test_notifying import receiver  # noqa: F401
from tests.rig.services import Nginx
from tests.rig.wait import until
from tests.test_docs import ROOT


def manuals_block(nginx, site):
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deploy.md").read_text(), re.DOTALL)[1]
    ours = {"listen 443": f"listen 127.0.0.1:{nginx.port}", ":8470": f":{site.port}", "/etc/ssl/sessionsite/": ""}
    for theirs, own in ours.items():
        assert theirs in block
        block = block.replace(theirs, own)
    return block


def test_pages_sign_in_socket_api_tools_and_notices_all_work_under_a_sub_path(oc1, new_site, browser, receiver):  # noqa: F811
    nginx = Nginx()
    host = f"{nginx.host}:{nginx.port}"
    public = f"https://{host}/agents"
    site = new_site(oc1, env={"SESSIONSITE_URL": public, "SESSIONSITE_NOTIFY_SECONDS": "1"})
    nginx.block = manuals_block(nginx, site)
    with nginx:
        page = browser.open(site, f"{public}/settings/", ignore_https_errors=True)
        [cookie] = page.context.cookies()
        assert cookie["secure"] and cookie["path"].rstrip("/") == "/agents"
        page.get_by_label("An Apprise URL").fill(f"json://127.0.0.1:{receiver.server_port}/")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("button", name="Send a test")).to_be_visible()

        page.goto(f"{public}/")
        root = oc1.start("Root", oc1.shell("touch a"))
        expect(page.locator("[data-item]")).to_have_count(1)
        [item] = site.wait_inbox()
        [link] = re.findall(r"http\S+", until(lambda: receiver.received[0])["message"])
        assert link == f"{public}/inbox/{item['id']}/"
        page.goto(link)
        page.locator("[data-item]").get_by_role("button", name="Allow").first.click()
        oc1.finish(root)
        assert (oc1.directory / "a").exists()

        for path in ("", "/inbox/", "/history/", "/servers/", "/settings/", "/search/?q=root", f"/sessions/{root}/"):
            assert page.goto(public + path).ok, path
            addresses = re.findall(r'(?:href|src|action|hx-get|hx-post)="(/[^"]*)', page.content())
            assert addresses and [each for each in addresses if not each.startswith("/agents/")] == []
        assert browser.console_errors == []

        trusting = ssl.create_default_context(cafile=nginx.folder / "cert.pem")
        url = f"https://127.0.0.1:{nginx.port}/agents"
        with httpx2.Client(base_url=url, headers={"Host": host}, verify=trusting, trust_env=False) as client:
            assert client.get("/api/trees").status_code == 401
            operator = {"Authorization": site.api.headers["Authorization"]}
            assert client.get(f"/api/inbox/{item['id']}", headers=operator).json()["state"] == "allowed"
            assert all(
                path.startswith("/agents/")
                for path in client.get("/api/openapi.json", headers=operator).json()["paths"]
            )

            secret = re.search(r"ss_[\w-]{40,}", client.post("/servers/1/plugin/", headers=operator).text)[0]
            listed = client.post(
                "/mcp",
                headers={"Authorization": f"Bearer {secret}", "Accept": "application/json, text/event-stream"},
                json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
            )
            assert listed.status_code == 200 and '"spawn"' in listed.text
