"""Search, the API and loop alerts go by a call's description, whatever its tool and its arguments are called."""

import pytest

from inbox import limits
from inbox.calls import CallDescription, Delegation
from inbox.models import InboxItem
from inbox.queries import search

pytest_plugins = ["tests.world"]

LONG_COMMAND = "echo " + "padding " * 100 + "rhubarb"


@pytest.fixture(autouse=True)
def session(world):
    world.start("a")


def found(word):
    return [hit.text for hit in search.find(word)[0]]


def commands(world):
    return [call["command"] for call in world.program().get("/api/sessions/a/tool-calls").json()["items"]]


def test_a_described_command_is_found_and_listed_whole(world):
    world.call("a", "run", name="exec", input={"argv": ["sh"]}, description=CallDescription(command=LONG_COMMAND))
    assert found("rhubarb") == commands(world) == [LONG_COMMAND]


def test_an_argument_called_command_is_no_command_if_the_source_says_so(world):
    world.call("a", "slash", input={"command": "rhubarb"}, description=CallDescription(summary="Open the menu"))
    assert found("rhubarb") == []
    assert found("menu") == ["Open the menu"]
    assert commands(world) == [None]


def test_a_call_stored_with_no_description_keeps_its_command_until_it_gets_one(world):
    world.call("a", "old", input={"command": LONG_COMMAND})
    assert found("rhubarb") == commands(world) == [LONG_COMMAND]
    world.call("a", "old", input={"command": LONG_COMMAND}, description=CallDescription(command="echo quince"))
    assert found("rhubarb") == []
    assert found("quince") == commands(world) == ["echo quince"]


def test_invented_ids_are_noticed_on_any_tool_that_delegates(world):
    for attempt in range(limits.FAILURES):
        description = CallDescription(delegation=Delegation(continues=f"invented-{attempt}"))
        for status in ("running", "failed"):
            world.call("a", f"try{attempt}", name="Agent", input={"n": attempt}, description=description, status=status)
    assert "a session id that does not exist" in InboxItem.objects.get(kind="alert").summary
