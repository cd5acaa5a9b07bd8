"""A decision has the same effect, however we learn that its server took it."""

import pytest

from inbox import events, sources
from inbox.decisions import decide
from inbox.models import Grant
from inbox.refusals import Conflict, NotTaken
from inbox.sync import outbox

pytest_plugins = ["tests.world"]

ALLOWED = events.RequestSettled(session="a", id="per_1", state="allowed")


@pytest.fixture(autouse=True)
def asked(world):
    world.start("a")
    world.ask("a", "per_1")


@pytest.mark.parametrize("learned_from", ["stream", "list"])
def test_a_grant_whose_answer_is_lost_still_comes_to_exist(world, learned_from):
    world.source.reply.side_effect = sources.SourceError("Timed out.")
    world.source.is_pending.return_value = False
    with pytest.raises(NotTaken):
        decide.decide("per_1", "allow_call", "ada")

    if learned_from == "stream":
        world.tell(ALLOWED)
    outbox.flush(world.server)

    assert world.item("per_1").outcome == "Allowed by ada, with an hour's grant for this exact call."
    assert Grant.objects.count() == 1


def test_a_grant_that_both_the_stream_and_the_answer_confirm_is_made_once(world):
    world.source.reply.side_effect = lambda *reply: world.tell(ALLOWED)
    decide.decide("per_1", "allow_call", "ada")
    assert Grant.objects.count() == 1


def test_a_grant_that_came_too_late_is_not_made(world):
    def beaten(*reply):
        world.tell(ALLOWED)
        raise sources.Gone("No such request.")

    world.source.reply.side_effect = beaten
    with pytest.raises(Conflict, match="Allowed by OpenCode"):
        decide.decide("per_1", "allow_call", "ada")
    assert not Grant.objects.exists()
