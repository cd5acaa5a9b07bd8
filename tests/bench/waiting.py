"""A thousand HTTP agents wait for a person at once, each with a token and a connection of its own."""

import asyncio
import itertools
import json
import multiprocessing
import re
import statistics
import sys
import time
from dataclasses import dataclass

import psutil

from inbox.client import connection
from inbox.server import serving
from sessionsite import client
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
        # A process of their own, so that they do not delay our stopwatch.
        agents = multiprocessing.get_context("spawn").Process(target=_wait_all, args=[site.port, tokens], daemon=True)
        agents.start()
        try:
            until(lambda: site.get("/api/inbox", limit=1)["count"] == AGENTS, 300, interval=1)
            process = psutil.Process(site.process.pid)
            process.cpu_percent()
            with client.Agent(site.url, own_token) as agent:
                delays = asyncio.run(_time_requests(site, agent.session("Asker")))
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
        request = await asyncio.to_thread(session.request_approval, "shell", command=marker)
        delays.append((await sockets.reached(marker) - asked) * 1000)
        await asyncio.to_thread(site.decide, request.id, "allow")
        await asyncio.sleep(0.3)
    sockets.close()
    return delays


def _new_tokens(count):
    from inbox.sync import agents

    return [agents.new_token("shop") for _ in range(count)]


def _wait_all(port, tokens):
    serving.raise_open_files_limit()

    async def arrive_and_wait():
        async with asyncio.TaskGroup() as agents:
            for number, token in enumerate(tokens):
                # They arrive over the length of one poll, as agents that nobody lined up would.
                pause = asyncio.sleep(connection.POLL_SECONDS / len(tokens))
                agent = Waiter(token, f"s{number}", *await asyncio.open_connection("127.0.0.1", port))
                await asyncio.gather(agent.ask(), pause)
                agents.create_task(agent.wait())

    asyncio.run(arrive_and_wait())


@dataclass
class Waiter:
    """Makes the calls of `Session.approve`. The client's 2,000 threads would cost the machine more than the site does.

    The client sends no heartbeat while it only waits, since each renewed poll is one.
    """

    token: str
    session: str
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def ask(self):
        about = {"session": self.session, "at": time.time_ns() // 10**6}
        request = {"id": f"r-{self.session}", "kind": "permission", "action": "shell", "input": {"command": "deploy"}}
        events = [
            {"type": "session", "session": self.session, "title": f"Agent {self.session}"},
            {"type": "state", "state": "working"} | about,
            {"type": "request"} | request | about,
        ]
        await self.call("POST", "events", json.dumps({"events": events, "alive": [self.session]}))

    async def wait(self):
        while True:
            await self.call("GET", f"requests/r-{self.session}?wait={connection.POLL_SECONDS}")

    async def call(self, method, path, body=""):
        self.writer.write(
            f"{method} /api/agent/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {self.token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        answer = await self.reader.readexactly(int(re.search(r"(?i)content-length: (\d+)", head)[1]))
        assert head.startswith("HTTP/1.1 200"), answer
