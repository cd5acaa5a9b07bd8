"""The overview's filters and folds, which the browser applies, and a checklist from real OpenCode."""

from playwright.sync_api import expect

from inbox.client.agent import Agent
from tests.rig.browser import accessibility_faults
from tests.rig.model import call


def test_a_wide_fan_out_folds_and_the_counts_filter_and_both_stay_live(new_site, browser):
    site = new_site()
    with Agent(site.url, site.run("token", "--role", "agent", "--project", "shop")) as agent:
        agent.session("Broken").finish("failed", "No luck")
        root = agent.session("Wide")
        children = [root.child(f"Part {number}") for number in range(9)]
        agent.session("Lone")
        page = browser.open(site)
        titles = page.locator(".row .title:visible")
        expect(titles).to_have_text(["Lone", "Wide", "Part 0", "Part 1", "Part 2", "Broken"])

        children[0].finish()
        children[7].request_approval("shell", command="touch seven")
        expect(titles).to_have_text(["Wide", "Part 1", "Part 2", "Part 3", "Part 7", "Lone", "Broken"])
        expect(titles.nth(4).locator("..")).to_contain_text("touch seven")
        page.get_by_text("5 more: 4 working, 1 finished").click()
        expect(titles).to_have_count(12)
        children[8].say("Still at it")
        expect(page.get_by_text("Still at it")).to_be_visible()
        assert not accessibility_faults(page)

        page.get_by_role("link", name="1 failed").click()
        expect(titles).to_have_text(["Broken"])
        page.get_by_role("link", name="1 working").click()
        page.wait_for_url("**/?show=working")
        expect(titles).to_have_text(["Lone"])
        page.get_by_role("button", name="Allow", exact=True).click()
        expect(titles).to_have_text(["Lone", "Wide", "Part 1", "Part 2", "Part 3"])
        page.get_by_role("link", name="0 need you").click()
        expect(page.get_by_text("No tree matches this filter")).to_be_visible()


def test_version_1s_todo_list_shows_as_progress_and_as_ticked_items(oc1, new_site, browser):
    site = new_site(oc1)
    statuses = {"Read": "completed", "Write": "in_progress", "Test": "pending", "Boast": "cancelled"}
    todos = [{"content": text, "status": status, "priority": "high"} for text, status in statuses.items()]
    session = oc1.start("Plan", call("todowrite", todos=todos), {"hold": "busy"})
    page = browser.open(site)
    expect(page.locator(f"[data-session={session}]")).to_contain_text("1/3 done")

    page.get_by_role("link", name="Plan").click()
    page.get_by_text("1/3 done: Write").click()
    items = ["completed: Read", "in progress: Write", "pending: Test", "cancelled: Boast"]
    expect(page.locator(".checklist li")).to_have_text(items)
