"""Finding one's way in `sessionsite demo`."""

from playwright.sync_api import expect


def open_demo(browser, site, **options):
    """The demo's overview, signed in, once all four of its requests wait."""
    page = browser.open(site, **options)
    expect(page.locator("[data-item]")).to_have_count(4)
    return page


def card(page, title):
    return page.locator("[data-item]").filter(has=page.locator("header", has_text=title))


def row(page, title):
    return page.locator("[data-session]").filter(has=page.locator(".title", has_text=title))
