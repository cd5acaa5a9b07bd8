"""A thousand HTTP agents wait for a person at once, each with a token and a Python client of its own."""

import itertools
import multiprocessing
import re
import ssl
import statistics
import sys
import threading
import time
from asyncio import run as run_async
from asyncio import sleep, to_thread

import httpx2
import psutil

from sessionsite import client, serving
from tests.bench import seed
from tests.bench.load import MEMORY, Memory, percentile
from tests.bench.report import Figure, Goal
from tests.bench.sockets import Sockets
from tests.rig.site import Site
from tests.rig.wait import until

AGENTS = 1000
# Every agent renews its poll twice, and one that was not heard would turn unknown.
SECONDS = 45
ROWS = {
    "waiting_agents": {
        "agents that still wait": Goal(at_least=AGENTS),
        "request to page, median ms": Goal(at_most=100),
        "request to page, 95th percentile ms": Goal(at_most=100),
        "peak MB": MEMORY,
        "threads": None,
        "open files": None,
        "CPU, % of a core": None,
    }
}


def run(rows, options):
    if options.only == "peer":
        return
    runs = [measure() for _ in range(options.runs)]
    for row in rows:
        for name, goal in ROWS[row].items():
            yield Figure(row, name, statistics.median(figures[name] for figures in runs), goal=goal)


def measure():
    with Site() as site, Memory(site) as memory:
        own_token, *tokens = seed.within(site, _new_tokens, AGENTS + 1)
        # A process of their own, so that their threads do not delay our stopwatch.
        agents = multiprocessing.get_context("spawn").Process(target=_wait_all, args=[site.url, tokens], daemon=True)
        agents.start()
        try:
            until(lambda: site.get("/api/inbox", limit=1)["count"] == AGENTS, 180, interval=1)
            process = psutil.Process(site.process.pid)
            process.cpu_percent()
            with client.Agent(site.url, own_token) as agent:
                delays = run_async(_time_requests(site, agent.session("Asker")))
            figures = {
                "request to page, median ms": statistics.median(delays),
                "request to page, 95th percentile ms": percentile(delays, 95),
                "CPU, % of a core": process.cpu_percent(),
                "threads": process.num_threads(),
                "open files": process.num_fds(),
            }
            trees = site.trees() + site.get("/api/trees", limit=1000, offset=1000)["items"]
            figures["agents that still wait"] = sum(tree["state"] == "waiting" for tree in trees)
            figures["peak MB"] = max(memory.samples)
        finally:
            agents.kill()
            agents.join()
    print("waiting_agents", {name: round(value, 1) for name, value in figures.items()}, file=sys.stderr)
    return figures


async def _time_requests(site, session):
    """From the agent's call to the card reaching an open overview."""
    revision = re.search(r'data-revision="(\d+)"', site.api.get("/").text)[1]
    sockets, delays = Sockets(), []
    await sockets.open(site, site.run("token"), 1, revision)
    end = time.monotonic() + SECONDS
    for number in itertools.count():
        if time.monotonic() > end:
            break
        marker, asked = f"marker-{number}", time.perf_counter()
        request = await to_thread(session.request_approval, "shell", command=marker)
        delays.append((await sockets.reached(marker) - asked) * 1000)
        await to_thread(site.decide, request.id, "allow")
        await sleep(0.3)
    sockets.close()
    return delays


def _new_tokens(count):
    from inbox.actions import agents

    return [agents.new_token("shop") for _ in range(count)]


def _wait_all(url, tokens):
    serving.raise_open_files_limit()
    # Loading the certificates for each client would take longer than all else.
    certificates = ssl.create_default_context()

    def wait(number, token):
        agent = client.Agent(url, token, timeout=300, transport=httpx2.HTTPTransport(verify=certificates))
        with agent, agent.session(f"Agent {number}") as session:
            session.approve("shell", command=f"deploy --part {number}")

    for number, token in enumerate(tokens):
        threading.Thread(target=wait, args=[number, token]).start()
        # They arrive over the length of one poll, as agents that nobody lined up would.
        time.sleep(client.POLL_SECONDS / len(tokens))
