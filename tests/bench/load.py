"""Under load, through real HTTP and websockets. The source and the sockets share the machine with the site."""

import asyncio
import itertools
import re
import statistics
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache

import psutil

from tests.bench import replay, seed
from tests.bench.report import Figure, Goal
from tests.bench.sockets import Sockets
from tests.rig.browser import Browser, launch_chromium
from tests.rig.opencode import OpenCode
from tests.rig.services import Postgres, Redis
from tests.rig.site import Site
from tests.rig.wait import until

MEMORY = Goal(at_most=200)
markers = (f"marker-{n}" for n in itertools.count())
tape = cache(replay.record)


class Memory:
    """Samples a site's resident size, in MB."""

    def __init__(self, site):
        self.process, self.samples, self.done = psutil.Process(site.process.pid), [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.sample, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.done.set()

    def sample(self):
        while not self.done.is_set():
            self.samples.append(self.process.memory_info().rss / 1e6)
            self.done.wait(0.25)

    @property
    def figure(self):
        return "peak MB", max(self.samples), MEMORY


class Load:
    """A site, or several workers of one, that follows a replayed server."""

    def __init__(self, source, sites, memory):
        self.source, self.sites, self.site, self.memory = source, sites, sites[0], memory
        self.token = self.site.run("token")

    def call(self, function, *args):
        async def on_its_loop():
            return function(*args)

        return self.source.run(on_its_loop())

    def grow(self, trees, size):
        sessions = self.call(self.source.grow, trees, size)
        self.site.wait_state(sessions[-1], "working")
        return sessions

    def sockets(self, count, *page):
        sockets, revision = Sockets(), re.search(r'data-revision="(\d+)"', self.site.api.get("/inbox/").text)[1]
        for site in self.sites:
            self.source.run(sockets.open(site, self.token, max(count // len(self.sites), 1), revision, *page))
        return sockets

    def play(self, sessions, sockets, rate, seconds):
        """Returns the events a second that were taken, and how long each request took to reach every socket."""

        async def request(session):
            marker, asked = next(markers), time.perf_counter()
            id = self.source.ask(session, marker)
            reached = await sockets.reached(marker)
            self.source.allow(session, id)
            del sockets.arrivals[marker]
            return (reached - asked) * 1000

        async def run():
            start, before = time.perf_counter(), self.source.sent
            playing, requests = asyncio.create_task(self.source.play(sessions, rate, seconds)), []
            asker = self.source.create("Asker")
            while not playing.done():
                requests.append(asyncio.create_task(request(asker)))
                await asyncio.sleep(0.2)
            # This one queues behind every event that was sent.
            await request(asker)
            return (self.source.sent - before) / (time.perf_counter() - start), await asyncio.gather(*requests)

        return self.source.run(run())


@contextmanager
def loaded(workers=1, env=None):
    with ExitStack() as stack:
        source = stack.enter_context(replay.Replay(tape()))
        sites = [stack.enter_context(Site(source, env=env)) for _ in range(workers)]
        until(lambda: any("Following" in site.log for site in sites))
        yield Load(source, sites, stack.enter_context(Memory(sites[0])))


def percentile(values, n):
    return statistics.quantiles(values, n=100, method="inclusive")[n - 1]


def ingest(options, **how):
    with loaded(**how) as load:
        sessions, sockets = load.grow(10, 10), load.sockets(1)
        rate, lags = load.play(sessions, sockets, 10_500, 20)
        third = len(lags) // 3
        yield "events a second, offered 10,500", rate, Goal(at_least=10_000)
        yield "lag in the first third, median ms", statistics.median(lags[:third]), None
        yield "lag in the last third, median ms", statistics.median(lags[-third:]), Goal(at_most=100)
        yield "events a second, offered 40,000", load.play(sessions, sockets, 40_000, 5)[0], None
        yield load.memory.figure
        load.call(sockets.close)


def fan_out(options, **how):
    with loaded(**how) as load:
        sessions, sockets = load.grow(100, 10), load.sockets(100)
        _, lags = load.play(sessions, sockets, 2000, 30)
        yield "request to all 100 sockets, median ms", statistics.median(lags), None
        yield "request to all 100 sockets, 99th percentile ms", percentile(lags, 99), Goal(at_most=100)
        yield load.memory.figure
        load.call(sockets.close)


def postgres(options):
    """The same two loads. Half of the sockets go to each of two workers."""
    with Postgres() as database, Redis() as redis:
        for workers in (1, 2):
            for row in (ingest, fan_out):
                env = {"SESSIONSITE_DATABASE_URL": database.new_database(), "SESSIONSITE_REDIS_URL": redis.url}
                for name, value, _ in row(options, workers=workers, env=env):
                    yield f"{workers} worker{'s' * (workers > 1)}: {name}", value, None


def on_screen(browser, site, path, selector, runs):
    """From navigation to the first frame after the whole page has been parsed, with a warm cache."""
    page, times = browser.open(site, "/servers/"), []
    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    for _ in range(runs):
        page.goto("/servers/")
        page.goto(path, wait_until="domcontentloaded")
        times.append(page.evaluate(painted))
    count = page.locator(selector).count()
    page.close()
    return statistics.median(times), count


def update_ms(load, root, change):
    """From one change at the source to its frame, on the tree's own page."""
    sockets = load.sockets(1, f"page=session&session={root}")

    async def once():
        marker, start = next(markers), time.perf_counter()
        change(marker)
        taken = await sockets.reached(marker) - start
        await asyncio.sleep(0.05)
        return taken * 1000

    taken = statistics.median(load.source.run(once()) for _ in range(30))
    load.call(sockets.close)
    return taken


def big_pages(options):
    with loaded() as load, launch_chromium() as chromium, Browser(chromium) as browser:
        source, updates = load.source, {}
        for size, asking in ((10, 0), (2000, 500)):
            tree = load.grow(1, size)
            if asking:
                for path in (f"/sessions/{tree[0]}/", "/"):
                    ms, rows = on_screen(browser, load.site, path, "[data-session]", options.runs)
                    yield f"{'overview' if path == '/' else 'tree page'} with {rows:,} rows, ms", ms, Goal(at_most=500)
                load.call(lambda tree=tree: [source.ask(id, f"touch {id}") for id in tree[1:501]])
                load.site.wait_inbox(asking)
                ms, cards = on_screen(browser, load.site, "/inbox/", "[data-item]", options.runs)
                yield f"inbox with {cards} cards, ms", ms, Goal(at_most=500)
            others = iter(reversed(tree * 3))
            changes = {
                "row": lambda marker, id=tree[-1]: source.emit("session.renamed", sessionID=id, title=marker),
                "card": lambda marker, others=others: source.ask(next(others), marker),
            }
            for name, change in changes.items():
                updates[name, size] = update_ms(load, tree[0], change)
            for item in load.site.inbox() if not asking else ():
                load.call(source.allow, item["session_id"], item["id"])
        for name in changes:
            yield f"a {name}'s update, small, ms", updates[name, 10], None
            yield f"a {name}'s update, large over small", updates[name, 2000] / updates[name, 10], Goal(at_most=1.5)
        yield load.memory.figure


def cold_start(options):
    with OpenCode(2, timed=True) as oc:
        oc.start("Asker", oc.delegate("Child", oc.shell("touch waiting")))
        oc.wait_pending()
        for n in range(5000):
            oc.create(f"Old {n}")
        site, times = Site(oc), []
        try:
            for _ in range(options.runs):
                start = time.perf_counter()
                site.start()
                with site.client() as browser, Memory(site) as memory:
                    signed_in = browser.get(until(lambda: re.findall(r"http\S+/sign-in/\S+", site.log)[len(times)]))
                    browser.headers["X-Sessionsite-Key"] = signed_in.headers["Location"].partition("#key=")[2]
                    until(lambda: 'value="allow"' in browser.get("/").text)
                    times.append(time.perf_counter() - start)
                    until(lambda: site.get("/api/trees")["count"] == 5001, 60)
                site.kill()
                site.wipe()
        finally:
            site.close()
    yield "command to pending request on the page, s", statistics.median(times), Goal(at_most=3)
    yield memory.figure


def idle(options):
    with OpenCode(2, timed=True) as oc, Site(oc) as site, launch_chromium() as chromium, Browser(chromium) as browser:
        oc.start("Asker", oc.shell("touch waiting"))
        seed.seed(site, 10_000)
        browser.open(site).wait_for_timeout(3000)
        process = psutil.Process(site.process.pid)
        yield "percent of a core", process.cpu_percent(40), Goal(at_most=1)


def soak(options):
    with loaded() as load:
        sessions, sockets = load.grow(100, 10), load.sockets(10)
        _, lags = load.play(sessions, sockets, 2000, options.soak * 60)
        samples, quarter = load.memory.samples, len(load.memory.samples) // 4
        growth = statistics.median(samples[-quarter:]) - statistics.median(samples[quarter : 2 * quarter])
        yield f"MB gained from the second quarter to the last of {options.soak:g} min", growth, Goal(at_most=5)
        yield "request to 10 sockets in the last quarter, median ms", statistics.median(lags[-len(lags) // 4 :]), None
        yield load.memory.figure
        load.play(sessions, sockets, 40_000, 5)
        yield "peak MB, once 40,000 events a second have filled the backlog", max(samples), MEMORY
        load.call(sockets.close)


ROWS = {row.__name__: row for row in (ingest, fan_out, big_pages, cold_start, idle, postgres, soak)}


def run(rows, options):
    for row in rows if options.only != "peer" else ():
        for name, value, goal in ROWS[row](options):
            yield Figure(row, name, value, goal=goal)
