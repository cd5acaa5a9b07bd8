"""Budgets as a person types them, and which one stops a tree."""

import pytest

from inbox import events
from inbox.control import prompts
from inbox.models import Budget, InboxItem
from inbox.refusals import Refusal
from inbox.safeguards import budgets
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


def spend(world, id, total):
    world.tell(events.SessionSeen(session=id, cost=total))


def flagged(offer="raise"):
    alerts = InboxItem.objects.filter(state="pending", kind="alert")
    return sorted(alert.session_id for alert in alerts if offer in alert.actions)


@pytest.mark.parametrize("typed", ["5", "$5", "5,00", " $ 5.00 ", "5$", "5 USD", "US$5"])
def test_five_dollars_can_be_typed_in_many_ways(typed):
    assert budgets.dollars(typed) == 5


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("1,000", "could mean 1000 or 1.000"),
        ("$1,000", "could mean 1000 or 1.000"),
        ("5$50", "is not a number"),
        ("$", "“\\$” is not a number"),
        ("0", "leave it empty"),
        ("-5", "more than zero"),
    ],
)
def test_an_amount_that_is_unclear_is_refused(typed, advice):
    with pytest.raises(Refusal, match=advice):
        budgets.dollars(typed)


def test_a_projects_budget_is_for_each_tree_that_has_none_of_its_own(world):
    for id in ("plain", "exact", "generous", "tight"):
        world.start(id)
    world.start("elsewhere", project="/billing")
    budgets.set_budget("5", "owner", project="/shop")
    budgets.set_budget("10", "owner", session_id="generous")
    budgets.set_budget("1", "owner", session_id="tight")
    for id, total in {"plain": 6, "exact": 5, "generous": 6, "tight": 2, "elsewhere": 6}.items():
        spend(world, id, total)
    assert flagged() == ["plain", "tight"]

    budgets.set_budget("", "owner", session_id="generous")
    budgets.set_budget("", "owner", session_id="tight")
    assert flagged() == ["generous", "plain"]
    assert flagged("resume") == ["tight"]
    assert world.session("generous").stopped_at


def test_a_tree_whose_budget_is_revoked_falls_back_on_its_projects(world):
    world.start("root")
    budgets.set_budget("5", "owner", project="/shop")
    budgets.set_budget("10", "owner", session_id="root")
    spend(world, "root", 6)
    budgets.revoke(Budget.objects.get(root_id="root").id, "owner")
    assert flagged() == ["root"]
    budgets.revoke(Budget.objects.get().id, "owner")
    assert (flagged(), flagged("resume")) == ([], ["root"])


def test_a_subagent_set_going_again_in_a_stopped_tree_is_still_held_to_the_budget(world):
    world.start("root")
    world.start("child", "root")
    budgets.set_budget("5", "owner", session_id="child")
    spend(world, "child", 6)
    prompts.send_message("child", "Carry on", "owner")
    assert not world.session("child").stopped_at
    spend(world, "child", 7)
    assert world.session("child").stopped_at
    assert flagged() == ["root"]


def test_a_higher_budget_clears_the_alert_of_a_tree_that_was_prompted_since(world):
    world.start("root")
    budgets.set_budget("5", "owner", session_id="root")
    spend(world, "root", 6)
    prompts.send_message("root", "Carry on", "owner")
    budgets.set_budget("7", "owner", session_id="root")
    assert flagged("dismiss") == []


def test_a_background_child_is_interrupted_before_its_parent_and_an_awaited_one_after(world):
    world.start("root")
    for child in ("awaited", "background"):
        world.start(child, "root")
    world.call("root", "call", name="subagent", child="awaited")
    budgets.set_budget("5", "owner", session_id="root")
    spend(world, "background", 6)
    outbox.flush(world.server)
    assert [call.args[0].id for call in world.source.interrupt.call_args_list] == ["background", "root", "awaited"]
