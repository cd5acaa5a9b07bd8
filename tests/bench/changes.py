"""The page of a tree that has changed 500 files."""

import statistics
import time

from sessionsite.client import Agent
from tests.bench.report import Figure, Goal
from tests.bench.stored import fetch_ms
from tests.rig.browser import Browser, launch_chromium
from tests.rig.site import Site

FILES = 500
TEXT = "".join(f"total_{number} = price * {number}\n" for number in range(60))
ROWS = {"changes_500_files": None}
# Resolves, with the time since navigation began, once every file is in the page and the first diff has been painted.
SHOWN = """count => new Promise(resolve => {
  const isShown = () => document.querySelectorAll("#file-diffs > *").length === count
    && document.querySelector("#file-diffs .lines");
  const check = () => requestAnimationFrame(isShown() ? () => resolve(performance.now()) : check);
  check();
})"""


def edit_files(session):
    for number in range(FILES):
        with session.call("edit") as call:
            call.change_file(f"shop/part{number // 20}/file{number}.py", TEXT, TEXT.replace("* 3", "* 4"))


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
            began = time.perf_counter()
            edit_files(session)
            yield Figure(row, "reporting one edit, ms", (time.perf_counter() - began) * 1000 / FILES)
        path = f"/sessions/{session.id}/changes/"
        yield Figure(row, "the server's answer, ms", fetch_ms(site, path))
        times = [open_ms(browser, site, path) for _ in range(options.runs)]
        yield Figure(row, "open in a browser, ms", statistics.median(times), goal=Goal(at_most=500))
