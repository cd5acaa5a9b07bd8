from inbox import clock
from inbox.decisions import decide
from inbox.models import Entry, InboxItem, Message, Session
from inbox.upkeep import pruning

pytest_plugins = ["tests.world"]


def test_pruning_keeps_decisions_and_whatever_is_pending_running_or_recent(world):
    for id in ("old", "recent", "running", "asking", "owed"):
        world.start(id)
        world.call(id, "done", status="completed")
    world.start("child", "asking")
    world.ask("child", "open")
    world.ask("old", "decided")
    decide.decide("decided", "allow", "ada")
    for id in ("old", "recent", "asking", "owed"):
        world.run(id, "idle")
    Message.objects.create(id="waiting", session_id="owed", state="queued")
    Session.objects.exclude(id="recent").update(tree_updated_at=clock.now() - 91 * clock.DAY)
    items = list(InboxItem.objects.order_by("id").values())

    assert pruning.prune(90) == (1, 2)

    kept = set(Entry.objects.filter(kind="call").values_list("session_id", flat=True))
    assert kept == {"recent", "running", "asking", "child", "owed"}
    assert list(InboxItem.objects.order_by("id").values()) == items
    browser = world.browser()
    assert b"touch a" in browser.get("/history/").content
    assert browser.get("/sessions/old/").status_code == 200
    assert pruning.prune(90) == (0, 0)
