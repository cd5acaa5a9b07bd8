"""A timeline gives time to a tool only while it ran, and does not guess at what we did not see."""

import pytest

from inbox import clock
from inbox.events import EntrySeen, StateSeen
from inbox.queries import timeline
from inbox.sync import servers
from inbox.web.waterfall import Waterfall

pytest_plugins = ["tests.world"]


@pytest.fixture
def at(world, monkeypatch):
    """Sets the clock to this many seconds after a step began, and returns that time."""
    start = clock.now()

    def set_clock(seconds):
        monkeypatch.setattr(clock, "now", lambda: start + seconds * clock.SECOND)
        return clock.now()

    set_clock(0)
    world.start("a")
    world.tell(step("running"))
    return set_clock


def step(status):
    return EntrySeen(session="a", key="step", kind="step", status=status)


def seconds():
    totals = Waterfall(timeline.of_tree("a")).totals
    return {kind: total // clock.SECOND for kind, total in totals.items() if total}


def lose_server(world):
    servers.record_down(world.server.id, "It does not answer.")


def test_the_time_in_which_the_model_writes_a_call_is_the_models(world, at):
    world.call("a", "write", name="write", input=None)
    at(10)
    assert seconds() == {"model": 10}
    world.call("a", "write", input={"content": "x"}, started_at=at(20))
    at(21)
    world.call("a", "write", status="completed")
    world.tell(step("completed"))
    assert seconds() == {"model": 20, "tool": 1}


@pytest.mark.parametrize("failed_at", [None, 49, 300], ids=["never", "at the restart", "at the next prompt"])
def test_a_command_that_a_crash_cut_off_ran_until_the_crash(world, at, failed_at):
    world.call("a", "1")
    at(21)
    lose_server(world)
    at(30)
    assert seconds() == {"tool": 21, "unknown": 9}
    at(49)
    world.run("a", "working" if failed_at == 49 else "stopped")
    if failed_at:
        at(failed_at)
        world.call("a", "1", status="failed")
        world.tell(step("failed"))
    assert seconds() == {"tool": 21, "unknown": 28}
    page = world.browser().get("/sessions/a/timeline/").text
    assert "<h1>21s and" in page
    assert "<b>28s</b> unknown" in page


def test_a_command_that_outlived_a_lost_connection_ran_all_along(world, at):
    world.call("a", "1")
    at(10)
    lose_server(world)
    at(20)
    world.run("a", "working")
    at(30)
    world.call("a", "1", status="completed")
    world.tell(step("completed"))
    assert seconds() == {"tool": 30}


def test_a_command_that_its_run_left_open_ran_until_that_ended(world, at):
    world.call("a", "1")
    world.tell(StateSeen(session="a", state="stopped", at=at(21)))
    at(60)
    assert seconds() == {"tool": 21}


def test_the_time_in_which_we_were_down_is_unknown_and_does_not_flatten_the_rest(world, at):
    at(60)
    world.call("a", "1")
    at(36_060)
    servers.take_over("http://localhost")
    world.run("a", "stopped")
    assert seconds() == {"model": 60, "unknown": 36_000}
    chart = Waterfall(timeline.of_tree("a"))
    assert chart.x(at(60)) > 300
