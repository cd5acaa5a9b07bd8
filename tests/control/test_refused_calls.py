"""What a server refuses for one session costs no other."""

import pytest

from inbox import sources
from inbox.control import prompts, stopping
from inbox.decisions import decide
from inbox.items import Decision
from inbox.refusals import NotTaken
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


def test_a_refused_interrupt_holds_up_no_message_to_another_session(world):
    world.start("stuck")
    world.start("other")
    stopping.stop("stuck", "owner")
    world.source.interrupt.side_effect = sources.SourceError("OpenCode answered 500.", 500)
    message = prompts.send_message("other", "Hello", "owner")
    outbox.flush(world.server)
    message.refresh_from_db()
    assert message.state == "delivered"


def test_a_stop_goes_on_past_a_session_that_is_gone(world):
    world.start("root")
    world.start("child", "root")
    world.source.interrupt.side_effect = [sources.Gone("OpenCode answered 404.", 404), None]
    stopping.stop("root", "owner")
    assert [call.args[0].id for call in world.source.interrupt.call_args_list] == ["child", "root"]


def test_a_resend_that_meets_its_own_first_try_is_still_credited_to_the_person(world):
    world.start("root")
    world.ask("root", "request")
    world.source.reply.side_effect = [sources.SourceError("Timed out."), sources.Gone("OpenCode answered 404.", 404)]
    world.source.is_pending.side_effect = [True, False]
    with pytest.raises(NotTaken):
        decide.decide("request", "allow", "ada")

    outbox.flush(world.server)
    outbox.flush(world.server)

    assert world.item("request").outcome == "Allowed by ada."


def test_the_outbox_looks_again_soon_while_a_claim_may_yet_run_out(world):
    world.start("a")
    world.ask("a", "per_1")
    assert not outbox.flush(world.server)
    decide.claim("per_1", Decision(action="allow", by="owner"), [])
    assert outbox.flush(world.server)
    world.source.reply.assert_not_called()
