"""A binding is stored once for a call, and goes when the call does."""

import pytest

from inbox import events
from inbox.models import ChildBinding
from inbox.upkeep import pruning

pytest_plugins = ["tests.world"]


def call(status="running", **fields):
    return events.EntrySeen(session="parent", key="call", kind="call", status=status, name="task", **fields)


def bound(child):
    return events.ChildBound(session="parent", call="call", child=child)


def bindings():
    return list(ChildBinding.objects.values_list("parent_id", "call_id", "child_id"))


@pytest.fixture(params=["in one batch", "in a batch each"])
def tell(request, world):
    world.start("parent")
    if request.param == "in one batch":
        return world.tell
    return lambda *reported: [world.tell(event) for event in reported]


def test_a_call_keeps_the_first_child_named_for_it(tell):
    tell(call(), bound("first"), bound("second"), call("completed", child="third"))
    assert bindings() == [("parent", "parent/call", "first")]


def test_only_its_own_result_binds_a_call_that_has_ended(tell):
    tell(call(), call("completed"), bound("late"), call(child="late"), call("completed", child="result"))
    assert bindings() == [("parent", "parent/call", "result")]


def test_a_running_call_still_awaits_its_child_after_it_changes(world, tell):
    tell(call(), bound("child"), call(text="Some output"))
    assert world.session("parent").awaited_ids == {"child"}


def test_deleting_the_parent_deletes_its_bindings(tell):
    tell(call(), bound("child"), events.SessionDeleted(session="parent"))
    assert bindings() == []


def test_pruning_deletes_the_bindings_of_the_pruned_calls(world):
    world.start("parent")
    world.tell(call("completed", child="child"), events.StateSeen(session="parent", state="idle"))
    assert bindings()
    pruning.prune(days=-1)
    assert bindings() == []
