"""The timeline, history and search of a tree that has ended."""

import csv

from playwright.sync_api import expect

from sessionsite.client import Agent
from tests.rig.browser import accessibility_faults
from tests.rig.marks import on_version_2


@on_version_2
def test_a_finished_tree_is_drawn_recorded_and_found(oc, site, page):
    child = oc.delegate("Ledger", {"say": "The aardvark balances.", "drip": 0.05} | oc.shell("touch zebra.txt"))
    root = oc.start("Quarterly", child, label="Count the pelicans")
    site.decide(site.wait_inbox()[0], "allow")
    oc.finish(root)
    site.wait_state(root, "idle", field="tree_state")

    page.goto(f"/sessions/{root}/")
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".names li")).to_have_text(["Quarterly", "Ledger"])
    for kind, count in {"model": 2, "tool": 1, "person": 1, "child": 1, "delegation": 1}.items():
        expect(page.locator(f".waterfall path.{kind}")).to_have_count(count)

    page.goto("/history/")
    expect(page.locator(".list").first).to_contain_text("Quarterly")
    expect(page.locator(".list").first).to_contain_text("1 item settled")
    page.get_by_label("Outcome").select_option("allowed")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**state=allowed**")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    [row] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["session"], row["request"], row["outcome"]) == ("Ledger", "touch zebra.txt", "allowed")
    assert row["by"]
    page.get_by_label("Outcome").select_option("denied")
    with page.expect_download() as download:
        page.get_by_text("Export CSV").click()
    assert list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())) == []

    page.goto("/search/")
    for typed, session, kind in (
        ("quarter", "Quarterly", ""),
        ("pelicans", "Quarterly", "prompt"),
        ("aardvark", "Ledger", "text"),
        ("zebra.txt", "Ledger", "touch zebra.txt"),
    ):
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        page.wait_for_url(f"**q={typed}&**")
        expect(page.locator(".list li").first.get_by_role("link")).to_have_text(session)
        expect(page.locator(".list li").first).to_contain_text(kind)


def test_the_pages_for_supervising_fit_a_phone_and_have_no_fault_that_axe_can_find(oc2, new_site, browser):
    site = new_site(oc2)
    root = oc2.start("Root", oc2.delegate("Child", oc2.shell("touch a")))
    site.decide(site.wait_inbox()[0], "allow")
    site.wait_state(root, "idle", field="tree_state")
    faults = []
    for phone in (False, True):
        page = browser.open(site, phone=phone, dark=phone)
        for path in (f"/sessions/{root}/timeline/", "/history/?since=1", "/search/?q=touch", "/rules/", "/new/"):
            page.goto(path)
            faults += [f"{path} {phone=}: {fault}" for fault in accessibility_faults(page)]
            assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], path
    assert not faults, "\n".join(faults)


def test_a_search_hit_opens_its_session_at_that_entry_and_a_turn_can_be_put_away(new_site, browser):
    site = new_site()
    with Agent(site.url, site.run("token", "--role", "agent", "--project", "zoo")) as agent:
        with agent.session("Long") as session:
            session.say("The needle is here.")
            session.report(*({"type": "entry", "key": f"k{n}", "kind": "text", "text": "Hay."} for n in range(150)))
            session.report({"type": "entry", "key": "last", "kind": "call", "name": "shell", "exit": 3})
        page = browser.open(site)
        page.get_by_role("button", name="Seen").click()
        expect(page.get_by_role("heading", name="Your turn")).to_have_count(0)

        page.goto("/search/?q=needle")
        page.get_by_role("link", name="Long").click()
        expect(page.get_by_text("The needle is here.")).to_be_in_viewport()
        expect(page.locator("#entries .line.failed")).to_contain_text("exit 3")
