"""What a server refuses for one session costs no other."""

from inbox import sources
from inbox.actions import outbox, steer

pytest_plugins = ["tests.world"]


def test_a_refused_interrupt_holds_up_no_message_to_another_session(world):
    world.start("stuck")
    world.start("other")
    steer.stop("stuck")
    world.source.interrupt.side_effect = sources.Rejected("OpenCode answered 500.", 500)
    message = steer.send_message("other", "Hello", "owner")
    outbox.flush(world.server)
    message.refresh_from_db()
    assert message.state == "delivered"


def test_a_stop_goes_on_past_a_session_that_is_gone(world):
    world.start("root")
    world.start("child", "root")
    world.source.interrupt.side_effect = [sources.Gone("OpenCode answered 404.", 404), None]
    steer.stop("root")
    assert [call.args[0].id for call in world.source.interrupt.call_args_list] == ["root", "child"]
