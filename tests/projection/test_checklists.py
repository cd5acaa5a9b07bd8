"""A row shows how far its session has got with the checklist that it last set."""

import pytest

from inbox import events
from inbox.calls import CallDescription
from inbox.sources.opencode.tool_calls import describe

pytest_plugins = ["tests.world"]


def set_checklist(world, key, *statuses, **fields):
    items = [{"text": f"<b>Item {number}", "status": status} for number, status in enumerate(statuses)]
    world.call("a", key, **{"status": "completed", "description": CallDescription(checklist=items)} | fields)


def progress(world):
    session = world.session("a")
    return session.checklist_done, session.checklist_total


@pytest.fixture(autouse=True)
def session(world):
    world.start("a")


def test_the_latest_list_counts_whichever_arrives_last_and_cancelled_items_do_not(world):
    set_checklist(world, "new", "completed", "in_progress", "pending", "cancelled", at=2)
    set_checklist(world, "old", "pending", at=1)
    assert progress(world) == (1, 3)
    assert world.entry("a", "new").summary == "1/3 done: <b>Item 1"
    assert "1/3 done" in world.browser().get("/").text

    set_checklist(world, "cleared", at=3)
    assert progress(world) == (0, 0)


@pytest.mark.parametrize("status", ["running", "failed", "interrupted"])
def test_a_call_that_has_not_completed_sets_nothing(world, status):
    set_checklist(world, "first", "pending", at=1)
    set_checklist(world, "second", "completed", status=status, at=2)
    assert progress(world) == (0, 1)


def test_an_undo_brings_back_the_list_before_and_a_redo_the_one_after(world):
    set_checklist(world, "first", "pending", "pending", at=1)
    set_checklist(world, "second", "completed", "pending", at=2)
    for undone_from, expected in (("second", (0, 2)), ("first", (0, 0)), ("", (1, 2))):
        world.tell(events.SessionSeen(session="a", undone_from=undone_from))
        assert progress(world) == expected


def test_a_checklist_needs_no_input(world):
    set_checklist(world, "bare", "completed", input=None)
    assert progress(world) == (1, 1)


def test_opencodes_list_is_read_leniently():
    todos = [{"content": "Test", "status": "completed"}, {"content": "Ship", "status": ["later"]}, "nonsense"]
    checklist = describe("todowrite", {"todos": todos}, {}).checklist
    assert [(item.text, item.status) for item in checklist] == [("Test", "completed"), ("Ship", "pending")]
    assert describe("todowrite", {"todos": "none"}, {}).checklist is None
