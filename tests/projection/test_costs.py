"""A source may lower a session's total when an undo becomes final. What was spent stays counted."""

import pytest

from inbox import clock
from inbox.events import EntriesRemoved, EntrySeen, SessionSeen
from inbox.safeguards import budgets
from inbox.sync import backfill
from inbox.upkeep import pruning

pytest_plugins = ["tests.world"]


def step(number, cost):
    return EntrySeen(session="a", key=f"step{number}", kind="step", cost=cost, at=100 + number)


def total(cost):
    return SessionSeen(session="a", cost=cost)


def undo_second_step(world):
    world.tell(EntriesRemoved(session="a", key="step2"), total(1))


def load_transcript(world, *events):
    world.source.transcript.return_value = [[(clock.stamp(), event) for event in events]]
    backfill.load_transcript(world.server, world.session("a"))


@pytest.fixture(autouse=True)
def five_dollars_spent(world):
    world.start("root", created_at=1)
    world.start("a", "root", created_at=100)
    world.tell(step(1, 1), step(2, 4), total(5))


def test_new_spending_adds_to_what_was_undone_and_a_stale_report_adds_nothing(world):
    undo_second_step(world)
    assert world.session("a").cost == 5
    world.tell(step(3, 2), total(3))
    assert world.session("root").tree_cost == 7
    world.tell(total(5), step(2, 4), step(3, 2), total(3))
    assert world.session("root").tree_cost == 7
    world.tell(step(4, 10), total(13))
    assert world.session("root").tree_cost == 17


def test_a_budget_sees_what_is_spent_after_an_undo(world):
    budgets.set_budget("6", "ada", session_id="root")
    undo_second_step(world)
    assert not world.session("a").stopped_at
    world.tell(step(3, 2), total(3))
    assert world.session("a").stopped_at


def test_an_undo_and_new_spending_while_we_were_down_are_both_counted(world):
    for _ in range(2):
        load_transcript(world, total(3), step(1, 1), step(3, 2))
        assert world.session("root").tree_cost == 7


def test_pruning_and_loading_again_count_no_step_twice(world):
    undo_second_step(world)
    world.tell(step(3, 2), total(3))
    world.run("a", "idle")
    world.run("root", "idle")
    assert pruning.prune(days=-1)[0] == 2
    load_transcript(world, total(3), step(1, 1), step(3, 2))
    assert world.session("a").cost == 7


def test_the_steps_that_a_fork_copied_are_not_its_spending(world):
    world.tell(step(-50, 30))
    undo_second_step(world)
    world.tell(step(3, 2), total(3))
    assert world.session("a").cost == 7
