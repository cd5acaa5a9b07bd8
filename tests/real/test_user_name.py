"""OpenCode 1 may be given a user name of its own."""

from playwright.sync_api import expect

from tests.rig.wait import until


def test_a_user_name_is_taken_from_the_environment_or_the_servers_page(new_opencode, new_site, browser, monkeypatch):
    oc = new_opencode(1, boot=False)
    oc.env["OPENCODE_SERVER_USERNAME"] = "alice"
    monkeypatch.setattr(type(oc), "_auth", ("alice", oc.password))
    oc.boot()
    site = new_site(oc, env={"SESSIONSITE_OPENCODE_USERNAME": "bob"})
    page = browser.open(site, "/servers/")
    form = page.locator("section.operators")
    form.get_by_label("Address").fill(oc.url)
    form.get_by_label("Password").fill(oc.password)
    form.get_by_role("button", name="Connect").click()
    expect(form).to_contain_text("refused the password for the user name “opencode”")
    form.get_by_label("User name").fill("alice")
    form.get_by_role("button", name="Connect").click()
    until(lambda: "Following OpenCode" in site.log)

    site.env["SESSIONSITE_OPENCODE_USERNAME"] = "alice"
    site.restart(wipe=True)
    until(lambda: site.log.count("Following OpenCode") == 2)
