"""Takes the pictures in docs/images from the demo: `uv run python -m tests.screenshots`."""

from pathlib import Path

from playwright.sync_api import expect

from tests.rig.browser import PHONE, Browser, launch_chromium
from tests.rig.demo import open_demo, row
from tests.rig.site import Site

IMAGES = Path(__file__).parents[1] / "docs/images"


def overview(page):
    expect(row(page, "Check the payment sandbox")).to_contain_text("503")
    expect(page.get_by_text("2 finished, 1 failed")).to_be_visible()
    expect(row(page, "Translate into German")).to_contain_text("du and Sie")


def session(page):
    overview(page)
    row(page, "Ship the checkout page").get_by_role("link", name="Ship the checkout page").click()
    expect(page.get_by_role("heading", name="Ship the checkout page")).to_be_visible()
    expect(page.get_by_text("def checkout(request)")).to_be_visible()
    page.wait_for_load_state("networkidle")


def timeline(page):
    overview(page)
    row(page, "Ship the checkout page").get_by_role("link", name="Ship the checkout page").click()
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Timeline").click()
    expect(page.get_by_text("waiting on a person").first).to_be_visible()


def changes(page):
    overview(page)
    row(page, "Ship the checkout page").get_by_role("link", name="3 files").click()
    expect(page.get_by_text("def checkout(request)")).to_be_visible()


def usage(page):
    overview(page)
    page.get_by_role("link", name="Usage").click()
    expect(page.get_by_text("Add product reviews")).to_be_visible()


# A file's name, the way there from the overview, and the browser's options.
PICTURES = [
    ("overview", overview, {}),
    ("session", session, {}),
    ("changes", changes, {}),
    ("usage", usage, {"viewport": {"width": 1200, "height": 760}}),
    ("timeline", timeline, {"viewport": {"width": 1200, "height": 380}}),
    ("phone", overview, PHONE),
]


def main():
    with launch_chromium() as chromium:
        for name, go, options in PICTURES:
            # A demo to each picture, since its link works once, and so that none sees what another decided.
            with Site(command="demo") as site, Browser(chromium) as browser:
                page = open_demo(browser, site, **options)
                go(page)
                page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")
            print(IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
