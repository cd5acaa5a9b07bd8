"""Alerts for agents that stall, repeat themselves or overspend."""

from playwright.sync_api import expect

from tests.rig.marks import on_version_2
from tests.rig.model import together
from tests.rig.wait import until


def alerts(site):
    return [item["session_id"] for item in site.inbox() if item["kind"] == "alert"]


def test_only_a_session_that_is_stuck_is_flagged_and_only_while_it_is(oc, new_site, browser):
    site = new_site(oc, env={"SESSIONSITE_STALL_SECONDS": "4"})
    page = browser.open(site)
    failing = oc.shell("ls missing")
    children = {
        "Limited": [{"fail": 429}],
        "Asking": [oc.shell("touch a")],
        "Stuck": [failing, failing, failing, oc.shell("ls") | {"hold": "stuck"}, oc.question("Next?", "on", "off")],
    }
    oc.start("Root", together(*(oc.delegate(title, *steps) for title, steps in children.items())))
    limited, stuck = oc.find("Limited"), oc.find("Stuck")
    expect(page.locator(f'[data-session="{limited}"]')).to_contain_text("retrying")
    expect(page.locator(f'[data-session="{limited}"]')).to_contain_text("scripted failure")
    expect(page.locator(f'[data-session="{limited}"] b.retrying + time')).to_be_visible()

    cards = page.locator("[data-item]")
    repeating, stalled = cards.filter(has_text="failed 3 times in a row"), cards.filter(has_text="no progress")
    expect(repeating).to_contain_text("ls missing")
    expect(stalled).to_contain_text("Stuck")
    assert alerts(site) == [stuck, stuck]

    oc.model.release("stuck")
    expect(repeating).to_have_count(0)
    expect(stalled).to_have_count(0)
    assert [item["session_id"] for item in site.inbox(state="expired") if item["kind"] == "alert"] == [stuck, stuck]


@on_version_2
def test_a_tree_past_its_budget_stops_within_a_step_and_resumes_when_it_is_raised(oc, site, browser):
    for_ever = oc.shell("true") | {"hold": "go", "sleep": 1}, {"again": 0}
    workers = [oc.delegate(f"Worker {n}", *for_ever, background=True) for n in range(6)]
    root = oc.start("Root", together(*workers), for_ever[0], {"again": 1})
    until(lambda: oc.model.holding("go") == 7)
    members = [root, *oc.children(root)]
    # Only the root's first step has ended, so the next to end passes this.
    until(lambda: site.session(root)["tree_cost"] > 0)
    page = browser.open(site, f"/sessions/{root}/")
    page.get_by_role("button", name="More").click()
    page.get_by_label("Budget for this tree").fill("$0,005")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.locator("form.budget")).to_contain_text("The budget is")
    page.keyboard.press("Escape")
    assert not alerts(site)

    before = {id: len(oc.model.requests(id)) for id in members}
    oc.model.release("go")
    card = page.locator("[data-item]")
    expect(card).to_contain_text("past its budget")
    until(lambda: not oc.running() and [row["state"] for row in site.tree(root)] == ["stopped"] * 7)
    started = [len(oc.model.requests(id)) - before[id] for id in members]
    assert max(started) <= 1, started

    card.get_by_label("New budget").fill("0.001")
    card.get_by_role("button", name="Raise and resume").click()
    expect(card).to_contain_text("Type a budget above")
    card.get_by_label("New budget").fill("5,00")
    card.get_by_role("button", name="Raise and resume").click()
    expect(card).to_have_count(0)
    until(lambda: "which has been raised" in oc.model.shown(root))
    site.wait_state(root, "working")
    page.reload()
    expect(page.get_by_label("Budget for this tree")).to_have_value("5")
