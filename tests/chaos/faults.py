"""Each fault breaks something, and mends it a moment later."""

import time
from contextlib import contextmanager
from random import Random

from tests.chaos import audit
from tests.chaos.routes import route_of
from tests.rig.failures import FAILURES
from tests.rig.wait import until


def kill_sessionsite(run):
    run.site.restart()


def kill_opencode(run):
    run.oc.kill()
    for tree in run.unfinished:
        tree.crashed = True
    run.oc.boot()


def cut(run):
    run.proxy.cut()


def refuse(run):
    run.proxy.refuse()
    time.sleep(run.random.uniform(0.1, 0.7))
    run.proxy.resume()


def stall(run):
    """What was held up arrives late, or never."""
    run.proxy.stall()
    time.sleep(run.random.uniform(0.5, 1.5))
    run.random.choice([run.proxy.resume, run.proxy.cut])()


def lose_response(run):
    """OpenCode takes a decision or a message, and neither its response nor its stream says so."""
    run.proxy.lose_response(r"^POST ", with_the_rest=True)
    until(lambda: run.top_up() or not run.proxy.losing, 60, message="a response to lose")


@contextmanager
def calls_failing(run, chance):
    """Meanwhile one call may fail on each route. A route that has not failed in this run yet is sure to."""
    random, spent = Random(run.random.random()), set()

    def failing(line):
        route = route_of(line)
        if route in spent or (run.failed_routes[route] and random.random() > chance):
            return None
        name, after = random.choice(list(FAILURES)), random.random() < 0.5
        spent.add(route)
        run.failed_routes[route] += 1
        run.failures[name, after] += 1
        return FAILURES[name], after

    run.proxy.failing = failing
    try:
        yield
    finally:
        run.proxy.failing = None


def fail_calls(run):
    """While the driver decides and writes."""
    with calls_failing(run, 0.8):
        time.sleep(run.random.uniform(0.5, 1.5))


def fail_catching_up(run):
    """Each failure before the snapshot costs a reconnect, so few routes fail at a time."""
    with calls_failing(run, 0.3):
        connections = run.site.log.count("Following OpenCode")
        run.proxy.cut()
        until(lambda: run.site.log.count("Following OpenCode") > connections, 60, message="a reconnect")
        time.sleep(run.random.uniform(0.3, 1))


def fail_an_errand(run):
    errand, directory = next(run.errands), run.errand_directory
    with calls_failing(run, 0.7):
        try:
            errand(run, directory)
        except (AssertionError, TimeoutError) as error:
            run.problems.append((audit.UNTRUE, f"the errand {errand.__name__} failed: {error}"))
    run.clear_away(directory)


# A short run has one of each.
WEIGHTS = {kill_sessionsite: 3, kill_opencode: 2, cut: 3, refuse: 2, stall: 2, lose_response: 3, fail_calls: 4}
ALL_WEIGHTS = WEIGHTS | {fail_catching_up: 5, fail_an_errand: 10}


def draw(count, random):
    """Every kind comes once before any comes twice, and the quick kinds come first."""
    kinds = random.sample(list(WEIGHTS), len(WEIGHTS)) + [kind for kind in ALL_WEIGHTS if kind not in WEIGHTS]
    return (kinds + random.choices(list(ALL_WEIGHTS), list(ALL_WEIGHTS.values()), k=count))[:count]
