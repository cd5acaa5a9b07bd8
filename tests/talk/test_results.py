"""A parent hears how its child's run ended, whatever the server's clock says."""

import pytest

from inbox import clock, events
from inbox.models import Message, Session
from inbox.talk import results

pytest_plugins = ["tests.world"]


@pytest.mark.parametrize("skew", [-clock.HOUR, clock.HOUR])
@pytest.mark.parametrize("outcome", ["idle", "failed"])
def test_a_result_is_relayed_after_the_run_and_not_before(world, skew, outcome):
    world.start("parent")
    world.start("child", "parent")
    world.tell(events.StateSeen(session="child", state=outcome, at=clock.now() + skew))
    Session.objects.update(needs_transcript=False, run_stamp=clock.stamp() - 10**6)
    task = Message.objects.create(session_id="child", kind="task", state="delivered", delivered_at=1, owes_result=True)
    results.relay_results(world.server)
    assert not world.messages("parent")

    world.run("child", "working")
    if outcome == "idle":
        at = clock.now() + skew
        world.tell(events.EntrySeen(session="child", key=task.id, kind="note", at=at))
        world.tell(events.EntrySeen(session="child", key="step", kind="step", at=at + 1))
    # OpenCode 2 dates the end of a run. On OpenCode 1 we do.
    world.tell(events.StateSeen(session="child", state=outcome, at=clock.now() + skew * (outcome == "failed")))
    results.relay_results(world.server)

    assert [message.kind for message in world.messages("parent")] == ["result"]
