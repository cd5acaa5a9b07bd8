"""Which tree a budget stops, and what its card offers afterwards."""

import pytest

from inbox import events
from inbox.control import prompts
from inbox.decisions import decide
from inbox.models import InboxItem
from inbox.refusals import Conflict
from inbox.safeguards import budgets

pytest_plugins = ["tests.world"]


def spend(world, id, total):
    world.tell(events.SessionSeen(session=id, cost=total))


@pytest.fixture
def alert(world):
    """The card of a tree that its project's budget of $5 has stopped."""
    world.start("root")
    budgets.set_budget("5", "owner", project="/shop")
    spend(world, "root", 6)
    world.run("root", "stopped")
    return InboxItem.objects.get().id


@pytest.mark.parametrize(
    ("typed", "scope", "now"),
    [
        ("20", {"session_id": "root"}, "is now $20"),
        ("20", {"project": "/shop"}, "is now $20"),
        ("", {"project": "/shop"}, "has been removed"),
    ],
)
def test_the_offer_to_resume_stays_when_the_budget_is_raised_elsewhere(world, alert, typed, scope, now):
    budgets.set_budget(typed, "owner", **scope)
    item = world.item(alert)
    assert item.actions == ["resume", "dismiss"]
    assert (now in item.summary, "$6" in item.summary, "$5" in item.summary) == (True, True, False)
    assert 'value="resume"' in world.browser().get("/").text
    assert world.session("root").stopped_at

    assert decide.decide(alert, "resume", "ann").outcome == "Dismissed by ann: it was resumed."
    with pytest.raises(Conflict):
        decide.decide(alert, "resume", "ann")
    assert (world.session("root").stopped_at, len(world.messages("root"))) == (0, 1)


def test_the_card_follows_the_budget_and_the_cost(world, alert):
    budgets.set_budget("5.50", "owner", session_id="root")
    assert "spent $6.00, past its budget of $5.50" in world.item(alert).summary
    budgets.set_budget("7", "owner", session_id="root")
    spend(world, "root", 8)
    item = world.item(alert)
    assert ("spent $8.00, past its budget of $7.00" in item.summary, item.actions) == (True, ["raise", "dismiss"])


def test_a_prompt_takes_the_offer_away(world, alert):
    budgets.set_budget("20", "owner", session_id="root")
    prompts.send_message("root", "Carry on", "owner")
    assert world.item(alert).state == "expired"


def test_a_card_that_was_dismissed_does_not_come_back(world, alert):
    decide.decide(alert, "dismiss", "owner")
    spend(world, "root", 6.5)
    budgets.set_budget("20", "owner", session_id="root")
    assert not InboxItem.objects.filter(state="pending").exists()


@pytest.mark.parametrize(("scope", "stopped"), [("session_id", "billing"), ("project", "invoices")])
def test_a_session_and_a_project_of_one_name_share_no_budget(world, scope, stopped):
    world.start("billing")
    world.start("invoices", project="billing")
    budgets.set_budget("1", "owner", **{scope: "billing"})
    for id in ("billing", "invoices"):
        spend(world, id, 2)
    assert [id for id in ("billing", "invoices") if world.session(id).stopped_at] == [stopped]
