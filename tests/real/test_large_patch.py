from playwright.sync_api import expect


def test_the_rest_of_a_large_patch_opens_on_its_card_and_stays_when_the_card_is_redrawn(agent_site, browser):
    agent, site = agent_site
    lines = "".join(f"+total_{number} = price * {number}\n" for number in range(280))
    diff = "".join(f"--- /dev/null\n+++ b/src/part{number}.py\n@@ -0,0 +1,280 @@\n{lines}" for number in range(100))
    session = agent.session("Patch")
    session.report({"type": "request", "id": "patch", "kind": "permission", "action": "edit", "diff": diff})
    page = browser.open(site, "/inbox/")
    expect(page.locator(".files .file")).to_have_count(100)
    last = page.locator(".bounded .diff").last
    last.get_by_text("280 lines").click()
    expect(last.locator(".lines > .added")).to_have_count(280)

    session.report({"type": "session", "title": "Renamed"}, {"type": "request", "id": "next", "kind": "permission"})
    expect(page.locator("#item-patch")).to_contain_text("Renamed")
    expect(last.locator(".lines > .added").last).to_be_visible()
    page.locator("#item-patch").get_by_role("button", name="Allow").click()
    site.wait_inbox(1)
