"""A running session that has something under review needs a person, and says so."""

import pytest

from inbox.decisions import decide
from inbox.models import InboxItem
from inbox.queries import search
from inbox.talk import messages, spawn

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def sessions(world):
    world.start("a")
    world.start("child", "a")
    world.start("b")


def found(state):
    return {hit.session.id for hit in search.find("", state=state)[0]}


@pytest.mark.parametrize("action", ["allow", "deny"])
def test_a_parent_needs_you_until_its_spawn_is_reviewed(world, action):
    id = spawn.request(world.session("child"), "Help", "Count the orders").item_id
    assert (world.session("child").state, world.session("a").tree_state) == ("waiting", "waiting")
    assert "needs you</b>" in world.browser().get("/").text
    assert (found("waiting"), found("working")) == ({"child"}, {"a", "b"})
    decide.decide(id, action, "owner")
    assert (world.session("child").state, world.session("a").tree_state) == ("working", "working")


def test_an_ask_that_was_allowed_waits_on_its_target_and_not_on_you(world):
    messages.ask("a", "b", "Which port?")
    assert world.session("a").state == "waiting"
    decide.decide(InboxItem.objects.get().id, "allow", "owner")
    assert world.session("a").state == "working"


def test_a_session_that_has_ended_its_turn_is_not_blocked_and_keeps_its_review(world):
    messages.ask("b", "a", "Which port?")
    world.run("b", "idle")
    assert (world.session("b").state, world.session("b").active, InboxItem.objects.get().pending) == (
        "idle",
        False,
        True,
    )
    world.run("b", "working")
    assert world.session("b").state == "waiting"
