"""A message that an idle session has not read wakes it once, and again whenever a person asks."""

from inbox import clock, events
from inbox.control import prompts
from inbox.models import Message
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


def test_wake_is_sent_at_once_and_only_once_and_keeps_the_time_of_delivery(world):
    world.tell(events.SessionSeen(session="idle", title="Idle"))
    soon = clock.now() + clock.HOUR
    message = Message.objects.create(session_id="idle", text="Unread", state="delivered", delivered_at=soon)
    outbox.flush(world.server)
    assert not world.source.wake.called

    prompts.wake(message.id)
    outbox.flush(world.server)
    outbox.flush(world.server)
    assert world.source.wake.call_count == 1
    assert Message.objects.get().delivered_at == soon
