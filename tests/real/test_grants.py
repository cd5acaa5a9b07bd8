"""Deciding once: identical requests, grants, and the page that revokes them."""

from playwright.sync_api import expect

from tests.rig.marks import on_version_2
from tests.rig.model import together
from tests.rig.wait import until


def choose(page, name):
    page.locator("[data-item]").get_by_text("More", exact=True).click()
    page.get_by_role("button", name=name).click()


@on_version_2
def test_twenty_siblings_take_one_click_which_leaves_a_latecomer_waiting(oc, site, page):
    siblings = [oc.delegate(f"Sibling {n}", oc.shell("touch a")) for n in range(20)]
    oc.start("Root", together(*siblings, oc.delegate("Late", {"hold": "late"} | oc.shell("touch a"))))
    site.wait_inbox(20, timeout=90)
    cards = page.locator("[data-item]")
    expect(cards).to_have_count(1)

    clicks = []
    page.route("**/decide/", lambda route: clicks.append(route))
    cards.get_by_role("button", name="Allow all 20").click()
    oc.model.release("late")
    expect(cards).to_contain_text("21 identical requests")
    (click,) = clicks
    click.continue_()

    (late,) = site.wait_inbox(1)
    assert [(request.id, request.session) for request in oc.wait_pending(1)] == [(late["id"], oc.find("Late"))]
    assert [item["decided_by"] for item in site.inbox(state="allowed")] == ["owner"] * 20
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text("Late")
    expect(cards.get_by_role("button", name="Allow", exact=True)).to_be_enabled()


@on_version_2
def test_an_exact_call_grant_answers_later_requests_until_it_is_revoked(oc, site, page, browser):
    touch = oc.shell("touch a")
    child = oc.delegate("Child", touch)
    root = oc.start("Root", touch, {"hold": "granted"} | child, {"hold": "revoked"} | touch)
    choose(page, "Grant this exact call")
    until(lambda: oc.model.holding("granted"))
    (oc.directory / "a").unlink()
    expect(page.locator(".card")).to_have_count(0)
    page.evaluate("""() => new MutationObserver(
        () => (window.offered ||= !!document.querySelector(".card [value=allow]")))
        .observe(document.body, { childList: true, subtree: true })""")
    oc.model.release("granted")
    until(lambda: oc.model.holding("revoked"))
    assert (oc.directory / "a").exists()
    until(lambda: [item["decided_by"] for item in site.inbox(state="allowed")] == ["owner", "owner’s grant"])
    assert not page.evaluate("window.offered")

    rules = browser.open(site, "/rules/")
    grant = rules.get_by_role("listitem").filter(has_text="touch a")
    expect(grant).to_contain_text("In Root · by owner · until")
    grant.get_by_role("button", name="Revoke").click()
    expect(grant).to_have_count(0)
    # OpenCode asks again, so it was only ever told `once`.
    oc.model.release("revoked")
    site.wait_inbox(1)
    if oc.major == 1:
        return

    choose(page, "Always…")
    page.get_by_role("button", name="Always allow").click()
    oc.finish(root)
    rules.reload()
    saved = rules.get_by_role("listitem").filter(has_text="touch *")
    expect(saved).to_contain_text("In shop")
    saved.get_by_role("button", name="Revoke").click()
    expect(saved).to_have_count(0)
    oc.prompt(root, touch)
    site.wait_inbox(1)


def test_an_edit_grant_passes_an_edit_inside_but_none_outside_or_in_git(oc, site, page):
    outside = oc.project("billing")
    (oc.directory / "src/out").symlink_to(outside)
    paths = ["src/.git/config", "src/out/x"]
    inside = [{"hold": "granted"} | oc.write("src/new.py", "new"), oc.edit("src/cart.py", "sum", "max")]
    strays = together(*(oc.write(path, "stray") for path in paths))
    oc.start("Root", oc.write("src/first.py", "first"), *inside, strays)
    choose(page, "Grant edits in this directory")
    expect(page.locator(".card")).to_have_count(0)
    oc.model.release("granted")

    expect(page.locator("[data-item]").filter(has_text="stray")).to_have_count(2)
    assert not any("allow_edits" in item["actions"] for item in site.wait_inbox(2))
    assert (oc.directory / "src/new.py").read_text() == "new"
    assert "max" in (oc.directory / "src/cart.py").read_text()
    assert not any((oc.directory / path).exists() for path in paths)
