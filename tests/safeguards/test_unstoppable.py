"""A session that we cannot reach is never said to be stopped."""

from inbox import events
from inbox.decisions import decide
from inbox.models import InboxItem, Session

pytest_plugins = ["tests.world"]


def test_a_budget_that_cannot_stop_its_tree_says_so_once(world):
    world.start("root")
    world.tell(events.ObstacleSeen(session="root", reason="It has no terminal."))
    assert world.program().put("/api/trees/root/budget", {"amount": 1}, "application/json").status_code == 200
    world.tell(events.SessionSeen(session="root", cost=2))

    alert = InboxItem.objects.get()
    assert "is not stopped" in alert.summary and alert.actions == ["dismiss"]
    assert not Session.objects.get().stopped_at
    decide.decide(alert.id, "dismiss", "ada")
    world.tell(events.SessionSeen(session="root", cost=3))
    assert InboxItem.objects.count() == 1
