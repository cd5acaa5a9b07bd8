import asyncio

import pytest
from asgiref.sync import async_to_sync

from inbox import events, sources
from inbox.lib import threads
from inbox.lib.checkouts import DETACHED, NO_REPOSITORY
from inbox.sync import branches

pytest_plugins = ["tests.world"]


@pytest.fixture
def shop(world):
    world.change_source(add=[sources.Branches])
    world.source.branches.return_value = {"/shop": "main"}
    world.start("a", directory="/shop", checkout="/shop")
    return world


def test_only_the_start_and_the_end_of_a_run_ask_for_the_branch(shop):
    tracker = branches.BranchTracker(shop.server)

    def asks(event):
        tracker.due.clear()
        tracker.note([(0, event)])
        return bool(tracker.due)

    states = ("idle", "working", "working", "retrying", "idle", "stopped")
    asked = [asks(events.StateSeen(session="a", state=state)) for state in states]
    assert asked == [False, True, False, False, True, False]
    assert asks(events.SessionSeen(session="new", created_at=5, updated_at=5))
    assert not asks(events.SessionSeen(session="old", title="Renamed", created_at=5, updated_at=9))


def test_running_sessions_are_asked_about_until_the_server_can_say_and_ended_ones_never(shop, monkeypatch):
    shop.start("old", directory="/shop", branch="before")
    shop.run("old", "idle")
    shop.source.branches.side_effect = [sources.SourceError("It went silent."), {}, {"/shop": "main"}]
    monkeypatch.setattr(threads, "inline", True)
    monkeypatch.setattr(branches, "RETRY_SECONDS", 0)
    monkeypatch.setattr(branches, "PAUSE_SECONDS", 0)

    async def track():
        task = asyncio.create_task(branches.BranchTracker(shop.server).run())
        async with asyncio.timeout(5):
            while shop.source.branches.call_count < 3:
                await asyncio.sleep(0)
        task.cancel()

    async_to_sync(track)()
    assert [shop.session(id).branch for id in ("a", "old")] == ["main", "before"]


def test_a_waiting_card_is_drawn_again_with_the_new_branch(shop):
    shop.ask("a", "per_1")
    before = shop.item("per_1").revision
    shop.source.branches.return_value = {"/shop": "fix/<b>"}

    assert branches.update(shop.server, ["a"]) == set()

    assert shop.item("per_1").revision > before
    assert "fix/&lt;b&gt;" in shop.browser().get("/inbox/").text


@pytest.mark.parametrize(("stored", "given"), [("vat", "vat"), (DETACHED, ""), (NO_REPOSITORY, "")])
def test_the_api_gives_only_a_real_branch(shop, stored, given):
    shop.tell(events.SessionSeen(session="a", branch=stored))
    assert shop.program().get("/api/sessions/a").json()["branch"] == given
