"""What SQLite does for a page, counted in its own steps, does not grow with the history that is stored.

It chooses indexes without statistics, so a new index can lead an old query astray, and does so at any size.
"""

from functools import partial
from itertools import product
from urllib.parse import urlencode

import pytest
from django.db import connection

from inbox import clock, events
from inbox.queries.fulltext import sqlite
from inbox.safeguards import budgets
from inbox.talk import peers

pytest_plugins = ["tests.world"]


def finished_trees(numbers, **about):
    for n in numbers:
        id = f"root{n}"
        yield events.SessionSeen(session=id, title="Old", project="/shop", **about)
        yield events.EntrySeen(session=id, key="text", kind="text", text=f"Changed file{n}")
        yield events.RequestSeen(session=id, id=f"per{n}", kind="permission")
        yield events.RequestSettled(session=id, id=f"per{n}", state="allowed")
        yield events.StateSeen(session=id, state="idle", at=n + 1)


def filtered(path, common, rare):
    """Every mix of filters that all rows pass, alone and with one that no row passes."""
    for chosen in product(*(("", value) for value in common.values())):
        mix = {name: value for name, value in zip(common, chosen, strict=True) if value}
        yield path + urlencode(mix)
        yield from (path + urlencode(mix | each) for each in rare)


def fetch(client, path):
    assert client.get(path).status_code == 200


def steps(action):
    taken = []
    connection.connection.set_progress_handler(lambda: taken.append(1), 10)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(taken)


def grown(world, actions, **about):
    """The actions that take half as many steps again once there are ten times as many trees."""
    counts = []
    for numbers in (range(60), range(60, 600)):
        world.tell(*finished_trees(numbers, **about))
        counts.append([steps(action) for action in actions.values()])
    return {name: (short, long) for name, short, long in zip(actions, *counts, strict=True) if long > 1.5 * short}


@pytest.mark.sqlite
def test_no_page_or_filter_reads_more_of_a_longer_history(world, monkeypatch):
    monkeypatch.setattr(sqlite, "TRIES", 1)  # or the first round would reach every match at either size
    history, server = f"/history/?since={clock.now() + clock.HOUR}&", world.server.id
    states = [{"state": state} for state in ("waiting", "working", "failed", "unknown", "archived")]
    paths = [
        *("/", "/inbox/", "/sessions/root0/", "/sessions/root0/timeline/", "/api/inbox", "/api/trees/root0"),
        *filtered(history, {"project": "/shop", "state": "allowed", "kind": "permission", "by": "open"}, []),
        *(history + rare for rare in ("project=/other", "state=denied")),
        *filtered("/search/?", {"q": "fil", "project": "/shop", "server": server}, [{"project": "/other"}, *states]),
        *filtered("/search/?", {"q": "changed", "state": "idle"}, [{"server": server + 1}, {"project": "/other"}]),
    ]
    client = world.program()
    assert grown(world, {path: partial(fetch, client, path) for path in paths}) == {}


@pytest.mark.sqlite
def test_archived_trees_cost_the_overview_an_agents_tools_and_a_budget_nothing(world):
    world.start("a")
    caller = world.session("a")
    actions = {
        "overview": partial(fetch, world.program(), "/"),
        "listing": partial(peers.listing, caller, "send"),
        "refusal": partial(peers.why_not, caller, "Nobody", "send"),
        "budget": partial(budgets.set_budget, "5", "ann", project="/shop"),
    }
    assert grown(world, actions, archived=True) == {}
