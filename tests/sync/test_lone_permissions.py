import pytest

from inbox import events
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


@pytest.mark.parametrize(("listed", "state"), [(True, "pending"), (False, "expired")])
def test_a_permission_with_no_call_outlives_its_run_if_its_server_still_lists_it(world, listed, state):
    world.source.permissions_end_with_run = False
    world.source.is_pending.return_value = listed
    world.start("a")
    world.tell(events.RequestSeen(session="a", id="per_lone", kind="permission", action="shell"))
    world.run("a", "idle")

    outbox.flush(world.server)
    outbox.flush(world.server)

    assert world.item("per_lone").state == state
    world.source.is_pending.assert_called_once()
