"""Each fault breaks something, and mends it a moment later."""

import time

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


WEIGHTS = {kill_sessionsite: 3, kill_opencode: 2, cut: 5, refuse: 3, stall: 3, lose_response: 4}


def draw(count, random):
    """Every kind comes once before any comes twice, so that a short run has them all."""
    kinds = random.sample(list(WEIGHTS), len(WEIGHTS))
    return (kinds + random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=count))[:count]
