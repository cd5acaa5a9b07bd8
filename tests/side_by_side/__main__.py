import argparse
from itertools import product
from pathlib import Path

from playwright.sync_api import expect

from tests.bench import viewers
from tests.rig.browser import DESKTOP, PHONE, accessibility_faults, launch_chromium
from tests.rig.opencode import OpenCode
from tests.rig.site import Site
from tests.side_by_side import story

SCREENS = {"desktop": DESKTOP, "phone": PHONE}
# Neither page says when it has finished drawing.
SETTLE_MS = 800
SCROLL_TO = "element => { element.scrollIntoView(); scrollTo(0, 0) }"


def take_pictures(page, stem):
    """The page as it opens, then the start of the report, then the work that led to it."""
    expect(page.get_by_text(story.LAST_WORDS).last).to_be_visible(timeout=60_000)
    for place, words in (("end", None), ("report", story.REPORT_TITLE), ("work", story.FIRST_WORDS)):
        if words:
            page.mouse.move(page.viewport_size["width"] / 3, 400)
            page.mouse.wheel(0, -5000)
            page.wait_for_timeout(SETTLE_MS)
            page.get_by_text(words, exact=True).last.evaluate(SCROLL_TO)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(SETTLE_MS)
            page.mouse.move(0, 0)
            page.screenshot(path=f"{stem}-{place}-{scheme}.png", animations="disabled")


def faults_in_both_themes(page):
    faults = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        faults += accessibility_faults(page)
    return faults


def main():
    parser = argparse.ArgumentParser(description="Saves pictures of one session in Sessionsite and in OpenCode 2.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ours", action="store_true", help="leave out OpenCode's page")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    faults = []
    with OpenCode(2) as oc, Site(oc) as site, launch_chromium() as chromium:
        session = story.play(oc)
        pages = {"ours": viewers.ours(site, chromium)} | ({} if options.ours else {"opencode": viewers.peer(oc)})
        for (name, viewer), (screen, size) in product(pages.items(), SCREENS.items()):
            viewer.catch_up(session, "idle")
            with chromium.new_context(**size, storage_state=viewer.storage, service_workers="block") as context:
                page = context.new_page()
                page.goto(viewer.url(session))
                take_pictures(page, options.folder / f"{name}-{screen}")
                if name == "ours":
                    faults += faults_in_both_themes(page)
    print(f"The pictures are in {options.folder}. Faults that axe-core found on our page: {len(faults)}")
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
