"""An agent is offered only the sessions that could get its message, and can ask only those that could answer."""

import pytest

from inbox import events, sources
from inbox.refusals import Refusal
from inbox.talk import messages, peers

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def sessions(world):
    world.allow("ask", "send")
    for id in "ab":
        world.start(id)


def test_a_session_that_cannot_be_written_to_is_not_listed_and_is_refused_at_once(world):
    world.tell(events.ObstacleSeen(session="b", reason="Its terminal has closed."))
    assert peers.listing(world.session("a"), "send") == []
    with pytest.raises(Refusal, match="cannot be written to"):
        messages.send("a", "b", "Hello")
    world.tell(events.ObstacleSeen(session="b", reason=""))
    assert "on its way" in messages.send("a", "b", "Hello")


def test_a_session_without_the_tools_can_be_written_to_but_not_asked(world):
    world.server.kind = "claude-code"
    world.server.save()
    world.change_source(remove=[sources.ToolRegistration])
    with pytest.raises(Refusal, match="no tool with which to answer"):
        messages.ask("a", "b", "Which port?")
    assert "on its way" in messages.send("a", "b", "Hello")
