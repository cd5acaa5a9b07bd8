"""Each page, list and batch costs a fixed number of queries, whatever the size."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox import events
from inbox.queries import site
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]

PAGES = {
    "/": 15,
    "/inbox/": 9,
    "/sessions/root0/": 18,
    "/sessions/root0.0/": 20,
    "/sessions/root0/timeline/": 10,
    "/history/?since=1": 12,
    "/history/decisions.csv": 2,
    "/search/?q=echo": 11,
    "/search/?q=echo&project=/project0": 13,
    "/search/": 7,
    "/usage/": 14,
    "/api/usage": 3,
    "/new/": 7,
    "/settings/": 9,
    "/rules/": 9,
    "/servers/": 4,
    "/access/": 5,
    "/api/trees": 3,
    "/api/trees/root0": 4,
    "/api/sessions/root0/tool-calls": 5,
    "/api/sessions/root0/entries": 4,
    "/api/inbox": 4,
}
ON_POSTGRESQL = {"/search/?q=echo&project=/project0": 11}


def busy_trees(size):
    """Running and finished trees, in which every child has had one request allowed and waits on another."""
    reported = []
    for tree in range(size):
        root, about = f"root{tree}", {"project": f"/project{tree}", "cost": 0.5}
        reported += [
            events.SessionSeen(session=f"old{tree}", title="Old", **about),
            events.StateSeen(session=f"old{tree}", state="idle", at=1),
            events.SessionSeen(session=root, title="Root", **about),
            events.StateSeen(session=root, state="working"),
        ]
        for number in range(size):
            id = f"{root}.{number}"
            call = {"kind": "call", "status": "running", "name": "bash", "input": {"command": f"echo {id}"}}
            reported += [
                events.EntrySeen(session=root, key=id, **call),
                events.SessionSeen(session=id, parent=root, title="Child", **about),
                events.ChildBound(session=root, call=id, child=id),
                events.StateSeen(session=id, state="working"),
                events.EntrySeen(session=id, key="prompt", kind="prompt", text="Go."),
                events.RequestSeen(session=id, id=f"{id}.done", kind="permission"),
                events.RequestSettled(session=id, id=f"{id}.done", state="allowed"),
                events.EntrySeen(session=id, key="call", **call),
                events.RequestSeen(session=id, id=f"{id}.open", kind="permission", call="call"),
            ]
    return reported


def count(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return sum("SAVEPOINT" not in query["sql"] for query in queries)


@pytest.fixture(params=[2, 9], ids=["small", "large"])
def size(request):
    return request.param


def test_pages_and_lists(world, size):
    world.source.saved_rules.return_value = []
    world.tell(*busy_trees(size))
    client = world.program()

    def fetch(path):
        assert client.get(path).status_code == 200

    expected = PAGES | (ON_POSTGRESQL if connection.vendor == "postgresql" else {})
    assert {path: count(lambda path=path: fetch(path)) for path in PAGES} == expected


def test_a_batch_that_makes_trees_and_one_that_ends_them(world, size):
    reported = busy_trees(size)
    endings = [events.StateSeen(session=id, state="idle") for id in {event.session for event in reported}]
    assert (count(lambda: world.tell(*reported)), count(lambda: world.tell(*endings))) == (18, 9)


@pytest.mark.parametrize(("page", "queries"), [(Page("overview", finished=20), 17), (Page("session", "root0"), 18)])
def test_an_update_draws_only_what_changed(world, size, page, queries):
    world.tell(*busy_trees(size))
    since, frames = site.current().revision, []
    world.ask("root0.1", "another")
    assert count(lambda: frames.append(page.since(since, *page.lanes))) == queries
    assert {id for id in frames[0].parts if id.startswith(("node-", "item-"))} <= {
        *("node-root0", "node-root0.1"),
        *("item-another", "item-root0.1.open"),
    }
