"""An agent whose clock is not ours."""

import pytest

from inbox import clock
from inbox.models import Entry, InboxItem, Session
from inbox.safeguards import stalls
from tests.api.test_agents import Raw, call, request, session, shown, state, write

skews = pytest.mark.parametrize("skew", [-clock.HOUR, -2 * clock.SECOND, clock.HOUR], ids=["-1h", "-2s", "+1h"])


@pytest.fixture
def agent(sessionsite):
    made = Raw(sessionsite)
    made.start("a")
    return made


@skews
def test_events_with_and_without_a_time_apply_in_the_order_that_they_came(sessionsite, agent, skew):
    at = clock.now() + skew
    for run, timed in (("idle", {"at": at}), ("working", {}), ("failed", {"at": at + 5})):
        agent.tell(state("a", run, **timed))
        assert shown(sessionsite, "a")["state"] == run
    agent.tell(session("a", title="Renamed", updated_at=at))
    assert shown(sessionsite, "a")["title"] == "Renamed"


@skews
def test_a_late_batch_undoes_nothing(sessionsite, agent, skew):
    at = clock.now() + skew
    agent.tell(session("a", title="New", updated_at=at + 9), state("a", "idle", at=at + 9))
    agent.tell(
        session("a", title="Old", updated_at=at),
        state("a", "working", at=at),
        call("a", status="running", at=at + 1),
        request("a", "r", at=at + 2),
    )
    found = shown(sessionsite, "a")
    assert (found["title"], found["state"]) == ("New", "idle")
    assert Entry.objects.get(kind="call").status == "interrupted"
    assert sessionsite.inbox() == []


@skews
def test_a_repeat_of_the_batch_that_began_a_run_does_not_undo_an_acknowledged_stop(sessionsite, agent, skew):
    began = state("a", "working", at=clock.now() + skew)
    agent.tell(began)
    sessionsite.api.post("/api/sessions/a/stop")
    agent.post("inbox/ack", {"stops": ["a"]})
    agent.tell(began)
    assert shown(sessionsite, "a")["state"] == "stopped"


@skews
def test_a_request_has_waited_since_we_heard_of_it(agent, skew):
    before = clock.now()
    agent.tell(request("a", "timed", at=before + skew))
    agent.tell(call("a", status="running", input={}, at=before + skew), request("a", "by-its-call", call="c"))
    assert [before <= item.created_at <= clock.now() for item in InboxItem.objects.all()] == [True, True]


@skews
def test_a_run_that_ends_is_the_persons_turn_and_the_latest_activity(sessionsite, agent, skew):
    agent.tell(session("b", created_at=clock.now() + skew), state("b", "working", at=clock.now() + skew))
    write(sessionsite, "b", "Carry on")
    before = clock.now()
    agent.tell(call("b", at=before + skew + 1), state("b", "idle", at=before + skew + 2))
    ended = Session.objects.get(id="b")
    assert ended.your_turn
    assert before <= ended.tree_updated_at <= clock.now()


@skews
def test_progress_is_no_stall(sessionsite, agent, skew):
    agent.tell(call("a", status="running", at=clock.now() + skew))
    stalls.sweep()
    assert sessionsite.inbox() == []


@skews
def test_a_message_takes_its_place_among_the_agents_own_entries(sessionsite, agent, skew):
    at = clock.now() + skew
    agent.tell(call("a", key="before", text="before", at=at))
    agent.post("inbox/ack", {"messages": [write(sessionsite, "a", "message")], "at": at + 1})
    agent.tell(call("a", key="after", text="after", at=at + 2))
    texts = Entry.objects.exclude(kind="title").order_by("order").values_list("text", flat=True)
    assert list(texts) == ["before", "message", "after"]
