"""What counts as a stall, and what its alert says."""

import pytest

from inbox import clock, sources
from inbox.calls import CallDescription, Delegation
from inbox.events import EntrySeen, Progressed
from inbox.models import InboxItem
from inbox.safeguards import stalls

pytest_plugins = ["tests.world"]


@pytest.fixture
def wait(world, monkeypatch):
    """Lets minutes pass for a session that is in a step, and returns the alerts that are then pending."""
    now = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    world.source.has_printed.return_value = False
    world.start("a", model="acme/swift")
    world.tell(EntrySeen(session="a", key="step", kind="step", status="running", name="acme/swift"))

    def pass_time(minutes):
        now[0] += minutes * clock.MINUTE
        stalls.sweep()
        return [item.summary for item in InboxItem.objects.filter(kind="alert", state="pending")]

    return pass_time


def test_the_alert_for_a_hung_command_names_the_call(world, wait):
    world.call("a", "1", input={"command": "npm install"})
    assert wait(11) == ["Its bash call has made no progress for 10 minutes: npm install"]


def test_the_alert_for_a_silent_model_names_the_model(world, wait):
    assert wait(11) == ["Its model, acme/swift, has made no progress for 10 minutes."]


def test_a_call_that_the_model_has_not_finished_writing_is_the_models_stall(world, wait):
    world.call("a", "1", name="write", input=None)
    assert wait(11) == ["Its model, acme/swift, has made no progress for 10 minutes."]


def test_a_sign_of_life_that_changes_no_entry_is_progress(world, wait):
    world.call("a", "1")
    assert wait(9) == []
    world.tell(Progressed(session="a"))
    assert wait(9) == []
    assert wait(2)


def test_a_source_that_streams_no_output_is_asked_whether_a_command_has_printed(world, wait):
    world.call("a", "1")
    world.source.has_printed.return_value = True
    assert wait(11) == wait(11) == []
    world.source.has_printed.return_value = False
    assert wait(11)
    world.source.has_printed.return_value = True
    assert wait(1) == []


def test_a_source_that_will_not_say_does_not_hide_a_stall(world, wait):
    world.call("a", "1")
    world.source.has_printed.side_effect = sources.TryAgain("It answered 500.")
    assert wait(11)


def test_a_parent_whose_call_was_never_bound_is_not_stalled_while_its_child_waits(world, wait):
    world.call("a", "1", name="subagent", description=CallDescription(summary="Tests", delegation=Delegation()))
    world.start("child", parent="a")
    world.ask("child", "per_1")
    assert wait(11) == []


def test_a_hung_command_is_a_stall_even_while_a_background_child_waits(world, wait):
    world.call("a", "1", input={"command": "npm install"})
    world.start("child", parent="a")
    world.ask("child", "per_1")
    assert wait(11) == ["Its bash call has made no progress for 10 minutes: npm install"]
