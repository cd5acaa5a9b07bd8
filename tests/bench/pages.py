"""Our pages beside those of OpenCode 2's own web app, on the same server and sessions."""

import statistics
import sys
from contextlib import ExitStack
from functools import partial

from tests.bench import viewers
from tests.bench.probes import Probes
from tests.bench.report import Figure, Goal
from tests.bench.workloads import subagents, tool_calls
from tests.rig.browser import launch_chromium
from tests.rig.opencode import OpenCode
from tests.rig.releases import RELEASES
from tests.rig.site import Site


def cold_open(workload, *size):
    return lambda probes: partial(probes.cold_open, session=probes.finished(workload(probes.oc, *size)))


def warm_open(probes):
    return partial(probes.warm_open, session=probes.finished(tool_calls(probes.oc, 5)))


def latency(program, kind):
    return lambda probes: partial(probes.latency, program=program, kind=kind)


def busy(probes):
    return lambda viewer: probes.main_thread(viewer, subagents(probes.oc, 20, 10)) | probes.commands_shown(viewer, 20)


OPEN = {"ms": Goal(ratio=5), "kB": Goal(ratio=15)}
LIVE = {"median ms": Goal(ratio=2), "95th percentile ms": Goal(ratio=2)}
BUSY = {"browser CPU ms": Goal(ratio=4), "peak heap MB": Goal(ratio=4), "shown live": Goal(at_least=20)}
NINE = {
    "shown on one page": Goal(at_least=9),
    "reachable from inbox or roots": Goal(at_least=9),
    "clicks": Goal(at_most=9),
    "page changes": Goal(at_most=0),
}

# Each row has a function that does its set-up and returns its probe, and the goals for that probe's figures.
ROWS = {
    "open_5_calls": (cold_open(tool_calls, 5), OPEN),
    "open_1000_calls": (cold_open(tool_calls, 1000), OPEN),
    "open_100_subagents": (cold_open(subagents, 100, 1), OPEN),
    "warm_open": (warm_open, {"ms": Goal(ratio=4)}),
    "live_permission": (latency("touch", "permission.asked"), LIVE),
    "live_tool_call": (latency("echo", "session.tool.called"), LIVE),
    "busy_20_subagents": (busy, BUSY),
    "nine_requests": (lambda probes: probes.nine_requests, NINE),
}


def run(rows, options):
    with OpenCode(2, timed=True) as oc, launch_chromium() as chromium, ExitStack() as stack:
        print(f"OpenCode {RELEASES[2][1]}, Chromium {chromium.version}\n", flush=True)
        sides, probes = {}, Probes(oc, chromium)
        if options.only != "ours":
            sides["peer"] = viewers.peer(oc)
        if options.only != "peer":
            sides["ours"] = viewers.ours(stack.enter_context(Site(oc)), chromium)
        for row in rows:
            prepare, goals = ROWS[row]
            # The other probes span seconds. A cold open is one moment, and one can take twice as long as the next.
            runs = options.runs * (5 if goals is OPEN else 1)
            for name, medians in _measure(row, prepare(probes), sides, runs).items():
                yield Figure(row, name, goal=goals.get(name), **medians)


def _measure(row, probe, sides, runs):
    """Each figure's median for each side. The sides take turns, so that a change in load reaches both alike."""
    results = {side: [] for side in sides}
    for _ in range(runs):
        for side, viewer in sides.items():
            results[side].append(figures := probe(viewer))
            print(row, side, {name: round(value, 1) for name, value in figures.items()}, file=sys.stderr)
    return {name: {side: statistics.median(run[name] for run in results[side]) for side in sides} for name in figures}
