"""`sessionsite demo`, played through in a browser as a newcomer would."""

from playwright.sync_api import expect

from tests.rig.demo import card, open_demo, row

REPLY = "I am only simulated"


def visit(page, title):
    page.goto("/")
    page.goto(row(page, title).locator("a.title").get_attribute("href"))


def write(page, title):
    box = page.get_by_label(f"Message to {title}")
    box.fill("Carry on, please.")
    box.press("Control+Enter")


def test_the_demo_plays_to_its_end_and_leaves_nothing_behind(new_site, browser):
    site = new_site(command="demo", start=False)
    site.run("token")
    real_data = {path: path.read_bytes() for path in site.data.rglob("*") if path.is_file()}
    page = open_demo(browser, site.start())
    expect(page.get_by_text("These agents are simulated")).to_be_visible()
    expect(row(page, "Check the payment sandbox")).to_contain_text("The sandbox answered 503.")
    expect(row(page, "Check the payment sandbox").locator("b.failed")).to_be_visible()
    expect(card(page, "Port the cart")).to_contain_text("return round(amount, 2)")
    expect(row(page, "Ship the checkout page")).to_contain_text("2/5 done")
    expect(row(page, "Fix the due dates in February")).to_contain_text("1 file")

    card(page, "Choose a database").get_by_role("button", name="PostgreSQL").click()
    for title in ("Fix rounding in invoices", "Port the cart", "Fix the fixture"):
        card(page, title).get_by_role("button", name="Allow").first.click()
    expect(page.locator("[data-item]")).to_have_count(0)
    for title in ("Ship the checkout page", "Fix rounding in invoices", "Import the price list"):
        expect(row(page, title)).to_contain_text("finished")

    visit(page, "Fix rounding in invoices")
    expect(page.get_by_text("I was told: Whole cents")).to_be_visible()
    visit(page, "Ship the checkout page")
    page.get_by_role("link", name="Choose a database").first.click()
    expect(page.get_by_text("Orders will be stored in PostgreSQL")).to_be_visible()
    write(page, "Choose a database")
    expect(page.get_by_text(REPLY)).to_be_visible()

    visit(page, "Rebuild the search index")
    write(page, "Rebuild the search index")
    expect(page.get_by_text(REPLY)).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(row(page, "Rebuild the search index")).to_contain_text("stopped")

    assert list(site.temporary.iterdir())
    printed = site.log
    assert site.stop() == 0
    assert site.log == printed
    assert not list(site.temporary.iterdir())
    assert {path: path.read_bytes() for path in site.data.rglob("*") if path.is_file()} == real_data


def test_the_demo_ends_well_when_everything_is_refused(new_site, browser):
    page = open_demo(browser, new_site(command="demo"))
    card(page, "Choose a database").get_by_role("button", name="Dismiss").click()
    for title in ("Fix rounding in invoices", "Port the cart"):
        card(page, title).get_by_role("button", name="Deny").first.click()
    card(page, "Fix the fixture").get_by_text("More").click()
    card(page, "Fix the fixture").get_by_role("button", name="Deny and stop").click()

    expect(page.locator("[data-item]")).to_have_count(0)
    for title in ("Ship the checkout page", "Fix rounding in invoices"):
        expect(row(page, title)).to_contain_text("finished")
