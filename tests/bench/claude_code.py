"""Real Claude Code beside 1,000 trees of its history: the import, a request's way to the page, and idling."""

import asyncio
import re
import statistics
import time

import psutil

from tests.bench.load import MEMORY, Memory, percentile
from tests.bench.report import Figure, Goal
from tests.bench.sockets import Sockets
from tests.rig.claude import history
from tests.rig.claude.program import ClaudeCode
from tests.rig.site import Site
from tests.rig.wait import until

TREES = 1000
REQUESTS = 40
IDLE_SECONDS = 30
ROWS = ["claude_code"]


def run(rows, options):
    if options.only != "peer":
        for name, value, goal in measure():
            yield Figure("claude_code", name, value, goal=goal)


def measure():
    with ClaudeCode() as claude:
        history.fill(claude.folder, TREES)
        began = time.perf_counter()
        with Site(claude) as site, Memory(site) as memory:
            site.run("connect", "claude")
            until(site.trees)
            yield "command to the latest trees, s", time.perf_counter() - began, None
            yield from delays("during the import", asyncio.run(time_requests(claude, site, 0)))
            until(lambda: site.get("/api/search", q="needle0")["unloaded"] == 0, 600, interval=1)
            yield "command until all is searchable, s", time.perf_counter() - began, None
            yield from delays("afterwards", asyncio.run(time_requests(claude, site, REQUESTS)))
            process = psutil.Process(site.process.pid)
            until(lambda: not list((claude.folder / "sessionsite/requests").iterdir()), 60)
            yield "idle with two terminals open, % of a core", process.cpu_percent(IDLE_SECONDS), Goal(at_most=1)
            yield "peak MB", max(memory.samples), MEMORY


def delays(when, measured):
    yield f"hook to page {when}, median ms", statistics.median(measured), Goal(at_most=100)
    yield f"hook to page {when}, 95th percentile ms", percentile(measured, 95), Goal(at_most=100)


async def time_requests(claude, site, first):
    """From the moment at which the hook has Claude Code's input, until the card reaches an open overview's socket."""
    revision = re.search(r'data-revision="(\d+)"', site.api.get("/").text)[1]
    sockets, measured = Sockets(), []
    await sockets.open(site, site.run("token"), 1, revision)
    markers = [f"marker-{number}" for number in range(first, first + REQUESTS)]
    claude.start("Asker", *({"sleep": 0.2} | claude.shell(f"touch {marker}") for marker in markers))
    epoch = time.time() - time.perf_counter()
    for marker in markers:
        arrived = await sockets.reached(marker) + epoch
        [item] = await asyncio.to_thread(site.wait_inbox)
        measured.append(arrived * 1000 - item["created_at"])
        await asyncio.to_thread(site.decide, item, "allow")
    sockets.close()
    return measured
