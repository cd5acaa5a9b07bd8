"""Only someone who can take a turn clears it by looking."""

import pytest

from inbox import clock
from inbox.events import StateSeen
from inbox.models import Session
from inbox.sync import backfill

pytest_plugins = ["tests.world"]


@pytest.mark.parametrize("lacking", [{"needs_transcript": True}, {"pruned": True}], ids=["loading", "pruned"])
def test_a_viewers_look_loads_the_transcript_and_leaves_the_turn(world, lacking):
    world.source.reading_loads_directory = True
    world.start("root")
    world.run("root", "idle")
    long_ago = clock.now() - 30 * clock.DAY
    Session.objects.update(opened_at=long_ago - 1, ended_at=long_ago, updated_at=long_ago, **lacking)
    world.server.up = False
    world.server.save()
    assert backfill.next_without_transcript(world.server) == []

    assert world.browser("viewer").get("/sessions/root/").status_code == 200
    assert world.session("root").your_turn
    assert [session.id for session in backfill.next_without_transcript(world.server)] == ["root"]

    world.browser().get("/sessions/root/")
    assert not world.session("root").your_turn


def test_a_run_that_ends_after_a_look_is_your_turn_though_its_servers_clock_is_behind(world):
    world.start("late")
    backfill.mark_opened("late")
    world.tell(StateSeen(session="late", state="idle", at=clock.now() - clock.HOUR))
    assert world.session("late").your_turn
