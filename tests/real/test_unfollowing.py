from playwright.sync_api import expect

from tests.rig.marks import on_version_2


@on_version_2
def test_a_server_that_is_dropped_comes_to_rest_and_its_request_returns_when_it_is_followed_again(oc, site, browser):
    root = oc.start("Root", oc.shell("touch followed"))
    (request,) = site.wait_inbox()
    page = browser.open(site, "/servers/")
    page.get_by_role("button", name="Stop following").click()
    expect(page.get_by_text("No server is followed yet.")).to_be_visible()
    assert (site.item(request)["state"], site.session(root)["state"]) == ("expired", "stopped")
    assert oc.is_running(root)

    page.get_by_label("Address").fill(oc.url)
    page.get_by_label("Password").fill(oc.password)
    page.get_by_role("button", name="Connect").click()
    site.decide(site.wait_inbox()[0], "allow")
    site.wait_state(root, "idle")
    assert (oc.directory / "followed").exists()
