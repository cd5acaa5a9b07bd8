"""The page of a tree that has changed 500 files."""

import statistics

from inbox.client.files import file_change
from sessionsite.client import Agent
from tests.bench.report import Figure, Goal
from tests.bench.stored import fetch_ms, median_ms
from tests.rig.browser import Browser, launch_chromium
from tests.rig.site import Site

FILES = 500
LAST_EDITS = 5
TEXT = "".join(f"total_{number} = price * {number}\n" for number in range(60))
ROWS = {"changes_500_files": None}
# Resolves, with the time since navigation began, once every file is in the page and the first diff has been painted.
SHOWN = """count => new Promise(resolve => {
  const isShown = () => document.querySelectorAll("#file-diffs > *").length === count
    && document.querySelector("#file-diffs .lines");
  const check = () => requestAnimationFrame(isShown() ? () => resolve(performance.now()) : check);
  check();
})"""


def edit(number):
    file = file_change(f"shop/part{number // 20}/file{number}.py", TEXT, TEXT.replace("* 3", "* 4"), None)
    return {"type": "entry", "key": f"edit{number}", "kind": "call", "description": {"files": [file]}}


def open_ms(browser, site, path):
    page = browser.open(site)
    page.goto(path, wait_until="commit")
    page.wait_for_selector("#file-diffs", state="attached")
    shown = page.evaluate(SHOWN, FILES)
    page.close()
    return shown


def run(rows, options):
    if options.only == "peer":
        return
    [row] = rows
    with Site() as site, launch_chromium() as chromium, Browser(chromium) as browser:
        token = site.run("token", "--role", "agent", "--project", "/shop")
        with Agent(site.url, token) as agent, agent.session("Rename everything") as session:
            session.report(*map(edit, range(FILES - LAST_EDITS)))
            last_edits = map(edit, range(FILES - LAST_EDITS, FILES))
            yield Figure(row, "one more edit, ms", median_ms(lambda: session.report(next(last_edits)), LAST_EDITS))
        path = f"/sessions/{session.id}/changes/"
        yield Figure(row, "the server's answer, ms", fetch_ms(site, path))
        times = [open_ms(browser, site, path) for _ in range(options.runs)]
        yield Figure(row, "open in a browser, ms", statistics.median(times), goal=Goal(at_most=500))
