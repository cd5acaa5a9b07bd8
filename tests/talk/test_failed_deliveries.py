"""An agent is told when what it sent can never arrive."""

import pytest

from inbox import sources
from inbox.decisions import decide
from inbox.models import InboxItem
from inbox.sync import outbox
from inbox.talk import messages, spawn

pytest_plugins = ["tests.world"]
REFUSAL = sources.Rejected("OpenCode answered 400: Unknown agent.", 400)


@pytest.fixture(autouse=True)
def sessions(world):
    world.start("a")
    world.start("b")
    world.source.deliver.side_effect = [REFUSAL, None, None]
    world.source.spawn.side_effect = REFUSAL


def notes_after_delivery(world):
    outbox.flush(world.server)
    outbox.flush(world.server)
    return [note.text for note in world.messages("a", kind="note")]


@pytest.mark.parametrize("tool", ["ask", "send"])
def test_the_sender_is_told_once_and_no_card_is_left(world, tool):
    getattr(messages, tool)("a", "b", "Which port?")
    decide.decide(InboxItem.objects.get().id, "allow", "owner")
    (note,) = notes_after_delivery(world)
    assert "Which port?" in note
    assert "Unknown agent" in note
    assert not InboxItem.objects.filter(state="pending").exists()


def test_a_reviewed_spawn_that_fails_is_reported_to_its_parent(world):
    world.source.deliver.side_effect = None
    decide.decide(spawn.request(world.session("a"), "Help", "Write tests").item_id, "allow", "owner")
    (note,) = notes_after_delivery(world)
    assert "Unknown agent" in note


def test_a_spawn_whose_call_still_waits_is_reported_only_by_that_call(world):
    world.allow("spawn")
    spawn.request(world.session("a"), "Help", "Write tests")
    assert notes_after_delivery(world) == []
