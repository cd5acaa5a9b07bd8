"""What SQLite does for a page, counted in its own steps, does not grow with the history that is stored.

It chooses indexes without statistics, so a new index can lead an old query astray, and does so at any size.
"""

from itertools import product
from urllib.parse import urlencode

import pytest
from django.db import connection

from inbox import clock, events
from inbox.fulltext import sqlite

pytest_plugins = ["tests.world"]


def finished_trees(numbers):
    for n in numbers:
        id = f"root{n}"
        yield events.SessionSeen(session=id, title="Old", project="/shop")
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


def steps(client, path):
    taken = []
    connection.connection.set_progress_handler(lambda: taken.append(1), 10)
    try:
        assert client.get(path).status_code == 200
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(taken)


@pytest.mark.sqlite
def test_no_page_or_filter_reads_more_of_a_longer_history(world, monkeypatch):
    monkeypatch.setattr(sqlite, "TRIES", 1)
    history, server = f"/history/?since={clock.now() + clock.HOUR}&", world.server.id
    states = [{"state": state} for state in ("waiting", "working", "failed", "unknown", "archived")]
    paths = [
        *("/", "/inbox/", "/sessions/root0/", "/sessions/root0/timeline/", "/api/inbox", "/api/trees/root0"),
        *filtered(history, {"project": "/shop", "state": "allowed", "kind": "permission", "by": "open"}, []),
        *(history + rare for rare in ("project=/other", "state=denied", "kind=spawn")),
        *filtered("/search/?", {"q": "fil", "project": "/shop", "server": server}, [{"project": "/other"}, *states]),
        *filtered("/search/?", {"q": "changed", "state": "idle"}, [{"server": server + 1}, {"project": "/other"}]),
    ]
    client = world.program()
    world.tell(*finished_trees(range(60)))
    short = {path: steps(client, path) for path in paths}
    world.tell(*finished_trees(range(60, 600)))
    long = {path: steps(client, path) for path in paths}
    assert {path: (short[path], long[path]) for path in paths if long[path] > 1.5 * short[path]} == {}
