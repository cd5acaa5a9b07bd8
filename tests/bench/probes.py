"""How a page is watched. Each probe gives one run's figures for one viewer."""

import json
import re
import statistics
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.bench import workloads
from tests.bench.stream import Stream
from tests.rig.browser import DESKTOP
from tests.rig.wait import until

WATCH = Path(__file__).with_name("watch.js").read_text()
GATE = "«gate»"
ALLOW = re.compile(r"^\s*Allow\b(?!.*always)", re.IGNORECASE)
# Neither page says when it has finished loading, nor that something will never show.
SETTLE_SECONDS = 2
GIVE_UP_SECONDS = 4


class Probes:
    def __init__(self, oc, chromium):
        self.oc, self.chromium, self.stream = oc, chromium, Stream(oc)

    def finished(self, steps):
        session = self.oc.start("Finished", *steps)
        self.stream.wait("session.execution.succeeded", session)
        return session

    def cold_open(self, viewer, session):
        """From navigation to the last marker on screen, with the requests that had finished by then."""
        viewer.catch_up(session, "idle")
        with self._opened(viewer, viewer.url(session)) as page:
            shown = _seen(page, workloads.LAST)
        return {"ms": shown["ms"], "kB": shown["bytes"] / 1000, "requests": shown["requests"]}

    def warm_open(self, viewer, session):
        """The same page again in the same tab, which is the peer's best case: a new tab takes it twice as long."""
        viewer.catch_up(session, "idle")
        with self._opened(viewer, viewer.url(session)) as page:
            _seen(page, workloads.LAST)
            page.wait_for_timeout(SETTLE_SECONDS * 1000)
            page.goto(viewer.url(session), wait_until="commit")
            return {"ms": _seen(page, workloads.LAST)["ms"]}

    def latency(self, viewer, program, kind):
        """From each event of this kind reaching our own reader to its text being in the DOM."""
        marks, asks, delays = [f"«event{n}»" for n in range(20)], kind == "permission.asked", []
        steps = workloads.spaced(self.oc, program, marks)
        with self._watched(viewer, steps, viewer.card if asks else "body") as (page, session):
            self.stream.approve(session, GATE)
            for mark in marks:
                delays.append(_seen(page, mark, "inDom") - self.stream.wait(kind, session, mark)[0])
                if asks:
                    self.stream.approve(session, mark)
        p95 = statistics.quantiles(delays, n=20, method="inclusive")[-1]
        return {"median ms": statistics.median(delays), "95th percentile ms": p95}

    def main_thread(self, viewer, steps):
        """What the page spends from the first step until a second after the last."""
        with self._watched(viewer, steps) as (page, session):
            page.evaluate("watcher.disconnect()")
            devtools, samples = page.context.new_cdp_session(page), []

            def sample(after_ms):
                page.wait_for_timeout(after_ms)
                samples.append(
                    {item["name"]: item["value"] for item in devtools.send("Performance.getMetrics")["metrics"]}
                )

            devtools.send("Performance.enable")
            devtools.send("HeapProfiler.collectGarbage")
            sample(0)
            self.stream.approve(session, GATE)
            until(lambda: sample(250) or self.stream.find("session.execution.succeeded", session), 300, interval=0)
            sample(1000)
        return {
            "browser CPU ms": (samples[-1]["ThreadTime"] - samples[0]["ThreadTime"]) * 1000,
            "peak heap MB": max(metrics["JSHeapUsedSize"] for metrics in samples) / 1e6,
        }

    def commands_shown(self, viewer, count):
        """How many subagents' running commands their parent's page shows, with no click."""
        marks = [f"«child{n}»" for n in range(count)]
        with self._watched(viewer, workloads.slow_subagents(self.oc, marks)) as (page, session):
            self.stream.approve(session, GATE)
            until(lambda: len(self.oc.children(session)) == count)
            for child in self.oc.children(session):
                self.stream.wait("session.tool.called", child)
            return {"shown live": _count_shown(page, "body", marks)}

    def nine_requests(self, viewer):
        """Allow nine commands that were waiting, in three trees at depths 0 to 2, before any page was opened.

        A viewer with no inbox starts from each root's page, then goes to each session that still waits.
        Going to a page counts as one click, which is the least that it could take.
        """
        oc, marks = self.oc, [f"«request{n}»" for n in range(9)]
        roots = [oc.start(f"Tree {n}", workloads.nested_requests(oc, *marks[n::3])) for n in range(3)]
        oc.wait_pending(9)
        for root in roots:
            viewer.catch_up(root, "waiting")
        first, *others = [viewer.inbox] if viewer.inbox else map(viewer.url, roots)
        with self._opened(viewer, first) as page:
            at_once = _count_shown(page, viewer.card, marks)
            clicks, changes = self._allow_all(page, viewer), len(others)
            for url in others:
                page.goto(url)
                clicks += self._allow_all(page, viewer)
            reachable = 9 - len(oc.pending())
            while waiting := oc.pending():
                page.goto(viewer.url(waiting[0].session))
                changes += 1
                clicks += self._allow_all(page, viewer)
                assert waiting[0] not in oc.pending(), "A request could not be allowed even on its session's own page"
        for root in roots:
            oc.finish(root)
        return {
            "shown on one page": at_once,
            "reachable from inbox or roots": reachable,
            "clicks": clicks + changes,
            "page changes": changes,
        }

    def _allow_all(self, page, viewer):
        """Press Allow for as long as the page offers it; returns the number of clicks."""
        button, clicks = page.locator(viewer.card).get_by_role("button", name=ALLOW, disabled=False).first, 0
        while waiting := self.oc.pending():
            try:
                button.click(timeout=GIVE_UP_SECONDS * 1000)
            except PlaywrightTimeout:
                break
            clicks += 1
            until(lambda: self.oc.pending() != waiting, message="a click on Allow to reach OpenCode")
            page.wait_for_timeout(500)  # a person's pace, so that the next click is not on the card that is leaving
        return clicks

    @contextmanager
    def _opened(self, viewer, url, within="body"):
        """A page in a new profile, with nothing cached. The peer opens faster without its service worker."""
        options = DESKTOP | {"storage_state": viewer.storage, "service_workers": "block"}
        with self.chromium.new_context(**options) as context:
            context.add_init_script(f"({WATCH})({json.dumps(within)})")
            page = context.new_page()
            page.goto(url, wait_until="commit")
            yield page

    @contextmanager
    def _watched(self, viewer, steps, within="body"):
        """A new session's page, loaded and settled, with the steps still held behind an approval."""
        session = self.oc.start("Live", self.oc.shell(f"touch {GATE}"), *steps)
        viewer.catch_up(session, "waiting")
        with self._opened(viewer, viewer.url(session), within) as page:
            _seen(page, GATE)
            page.wait_for_timeout(SETTLE_SECONDS * 1000)
            yield page, session
        self.oc.interrupt(session)


def _seen(page, mark, table="onScreen"):
    """The page keeps the times itself, so slow polling costs no precision and disturbs it little."""
    read = f"mark => window.{table}?.[mark]"
    return until(lambda: page.evaluate(read, mark), 60, interval=0.1, message=f"{mark} to be {table} at {page.url}")


def _count_shown(page, within, marks):
    def count():
        text = "".join(page.locator(within).filter(visible=True).all_inner_texts())
        return sum(mark in text for mark in marks)

    with suppress(TimeoutError):
        until(lambda: count() == len(marks), GIVE_UP_SECONDS, interval=0.1)
    return count()
