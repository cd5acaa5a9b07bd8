"""A request stays on the page until it is decided, and the page never claims more than happened."""

from playwright.sync_api import expect

from tests.rig.browser import sign_in
from tests.rig.marks import on_version_2
from tests.rig.wait import until


def allow(card):
    card.get_by_role("button", name="Allow", exact=True).click()


@on_version_2
def test_a_grandchilds_request_names_its_path_and_shows_on_its_collapsed_root(oc, page):
    root = oc.start("Root", oc.delegate("Child", oc.delegate("Grandchild", oc.shell("touch x"))))
    card, row = page.locator("[data-item]"), page.locator(f"[data-session={root}]")
    expect(card).to_contain_text("shop master › Root › Child › Grandchild")
    expect(card).to_have_count(1)

    row.get_by_role("button", name="Subagents").click()
    expect(page.locator("[data-session]:visible")).to_have_count(1)
    expect(row.locator(".doing .waiting")).to_be_visible()

    allow(card)
    oc.finish(root)
    assert (oc.directory / "x").exists()
    expect(row.locator(".waiting")).to_have_count(0)


@on_version_2
def test_requests_in_two_projects_outlast_a_reload_a_restart_and_an_empty_database(oc, site, page):
    directories = [oc.directory, oc.project("billing")]
    for directory in directories:
        oc.start("Work", oc.shell("touch x"), directory=directory)
    ids = sorted(request.id for request in oc.wait_pending(2))
    cards = page.locator("[data-item]")

    def same_two_cards():
        site.wait_inbox(2)
        expect(cards.get_by_role("button", name="Allow", exact=True)).to_have_count(2)
        assert sorted(card.get_attribute("data-item") for card in cards.all()) == ids

    same_two_cards()
    page.reload()
    same_two_cards()
    site.kill()
    expect(page.locator("#offline")).to_be_visible()
    site.start()
    expect(page.locator("#offline")).to_be_hidden()
    same_two_cards()
    site.restart(wipe=True)
    expect(page.get_by_text("sessionsite link")).to_be_visible()
    sign_in(page, site)
    same_two_cards()

    for id in ids:
        allow(page.locator(f"[data-item={id}]"))
    until(lambda: all((directory / "x").exists() for directory in directories))


@on_version_2
def test_a_click_that_comes_too_late_sends_nothing_and_is_told_what_was_decided(oc, proxy, new_site, browser):
    site = new_site(proxy)
    page = browser.open(site)
    clicks = []
    page.route("**/*", lambda route: clicks.append(route) if route.request.method == "POST" else route.continue_())

    def lose_to(winner, verdict):
        session = oc.start("Work", oc.shell("touch x"))
        [item] = site.wait_inbox(1)
        card = page.locator(".card", has=page.locator(f"a[href*={session}]"))
        allow(card)
        until(lambda: card.count() and clicks)
        winner(item)
        expect(card.locator(".verdict")).to_contain_text(verdict)
        with page.expect_response(lambda response: response.status == 409):
            clicks.pop().continue_()
        expect(card.locator(".verdict")).to_be_visible()
        oc.finish(session)

    lose_to(lambda item: site.decide(item, "deny", text="Not now"), "Denied by owner: Not now.")
    lose_to(lambda item: oc.reply(oc.pending()[0], "reject"), "Denied")
    assert proxy.count(r"POST .*/reply") == 1
    assert not (oc.directory / "x").exists()


@on_version_2
def test_a_decision_that_cannot_reach_opencode_leaves_the_card_and_its_text(oc, proxy, new_site, browser):
    site = new_site(proxy)
    session = oc.start("Work", oc.shell("touch x"))
    site.wait_inbox(1)
    page = browser.open(site)
    card = page.locator("[data-item]")
    reason = card.get_by_label("Reason, if you deny")
    reason.fill("Use the other file")

    proxy.refuse()
    allow(card)
    expect(card.locator("output")).to_contain_text("Nothing was sent.")
    expect(card).to_contain_text("is out of reach")
    expect(reason).to_have_value("Use the other file")
    assert "allowed" not in card.inner_text().lower()
    assert len(oc.pending()) == 1

    proxy.resume()
    expect(page.locator(".health .up")).to_be_visible()
    reason.press("Enter")
    oc.finish(session)
    assert "Use the other file" in oc.model.shown(session)
    assert not (oc.directory / "x").exists()
