"""One card may stand for thousands of identical requests, and deciding them takes work in proportion."""

import re
from collections import defaultdict
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox import clock, events, sources
from inbox.decisions import decide
from inbox.models import InboxItem
from inbox.store.batch import Batch
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


def ask_alike(world, session, count):
    world.start(session)
    ids = [f"{session}.{number}" for number in range(count)]
    about = {"session": session, "kind": "permission", "action": "shell", "input": {"command": "ls"}}
    world.tell(*(events.RequestSeen(id=id, **about) for id in ids))
    return ids


def test_allow_all_settles_5001_requests_in_a_few_queries(sessionsite):
    session = sessionsite.session("Work")
    request = {"type": "request", "kind": "permission", "action": "shell", "input": {"command": "ls"}}
    for first in range(0, 5001, 1000):
        session.report(*(request | {"id": f"r{number}"} for number in range(first, min(first + 1000, 5001))))
    page = sessionsite.browser.get("/inbox/").text
    assert "Allow all 5001" in page
    form = defaultdict(list, action=["allow"])
    for name, value in re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page):
        form[name].append(value)

    with CaptureQueriesContext(connection) as queries:
        response = sessionsite.browser.post(re.search(r'hx-post="([^"]*/decide/)"', page)[1], form)
    assert response.status_code == 200
    assert len(queries) < 30
    assert InboxItem.objects.filter(state="allowed", decided_by="owner").count() == 5001


@pytest.mark.parametrize("action", ["allow", "deny"])
def test_the_items_that_a_decision_handles_grow_in_step_with_its_requests(world, action):
    handled = []

    def counting(method):
        def counted(*arguments):
            items = method(*arguments)
            handled[-1] += len(items)
            return items

        return counted

    for count in (10, 100):
        first, *others = ask_alike(world, f"of{count}", count)
        handled.append(0)
        with patch.multiple(Batch, pending=counting(Batch.pending), adopt_items=counting(Batch.adopt_items)):
            decide.decide(first, action, "ada", also=others)
    assert world.source.reply.call_count == 110
    assert handled[1] <= 11 * handled[0]


def test_a_refusal_releases_all_that_were_not_sent_in_one_write(world):
    first, *others = ask_alike(world, "root", 100)
    world.source.reply.side_effect = sources.Unreachable("Nothing answers.")
    with CaptureQueriesContext(connection) as queries:
        response = world.program().post(
            f"/api/inbox/{first}/decide", {"action": "deny", "also": others}, "application/json"
        )
    assert response.status_code == 502
    assert len(queries) < 50
    assert InboxItem.objects.filter(state="pending", decision={}, cause_id="").count() == 100


def test_the_outbox_leaves_alone_the_requests_that_a_long_run_of_replies_has_yet_to_reach(world, monkeypatch):
    first, *others = ask_alike(world, "root", 6)
    now = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: now[0])

    def slow_reply(*arguments):
        now[0] += 10 * clock.SECOND
        outbox.flush(world.server)

    world.source.reply.side_effect = slow_reply
    decide.decide(first, "allow", "ada", also=others)
    world.source.is_pending.assert_not_called()
    assert world.source.reply.call_count == 6
