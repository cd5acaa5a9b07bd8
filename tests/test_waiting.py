"""What wakes a waiting agent, and what does not."""

import asyncio

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from inbox.api import long_polls
from inbox.control import prompts, stopping
from inbox.queries import site
from inbox.refusals import Overloaded
from inbox.store import changes, waiting

pytest_plugins = ["tests.world"]
pytestmark = pytest.mark.django_db(transaction=True)


async def eventually(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


class Wait:
    """Counts how often it has looked for news, of which there never is any."""

    def __init__(self, subject):
        self.looks = 0
        self.task = asyncio.create_task(waiting.until(self.look, 60, subject))

    def look(self):
        self.looks += 1


async def begin(*subjects):
    """Waits, each of which has made its first look, and the one that the dispatcher asks for as it starts."""
    waits = [Wait(subject) for subject in subjects]
    await eventually(lambda: all(wait.looks == 2 for wait in waits))
    return waits


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.ask("mine", "r"),
        lambda world: prompts.send_message("mine", "Hello", "owner"),
        lambda world: stopping.stop("mine", "owner"),
    ],
    ids=["item", "message", "stop"],
)
def test_a_change_wakes_the_waits_on_its_session_and_its_server_and_no_other(world, change):
    world.start("mine")
    world.start("theirs")
    other_server = world.add_server()

    @async_to_sync
    async def looks_of_the_others():
        session, server, *others = await begin(
            ("session", "mine"), ("server", world.server.id), ("session", "theirs"), ("server", other_server.id)
        )
        await sync_to_async(change)(world)
        await eventually(lambda: session.looks > 2 and server.looks > 2)
        return [wait.looks for wait in others]

    assert looks_of_the_others() == [2, 2]
    assert waiting.count() == 0


def test_a_write_by_another_process_wakes_only_its_own_waits(world, monkeypatch):
    world.start("mine")
    world.start("theirs")
    monkeypatch.setattr(changes, "wrote", lambda revision, topics: None)

    @async_to_sync
    async def looks_of_the_other():
        mine, theirs = await begin(("session", "mine"), ("session", "theirs"))
        await sync_to_async(prompts.send_message)("mine", "Hello", "owner")
        # All that polling the revision can tell is that something has changed.
        changes.announce((await sync_to_async(site.current)()).revision, changes.TOPICS)
        await eventually(lambda: mine.looks > 2)
        return theirs.looks

    assert looks_of_the_other() == 2


def test_with_no_room_to_wait_a_poll_still_gets_news_that_is_there(monkeypatch, rf):
    monkeypatch.setattr(waiting, "capacity", 0)

    def poll(found, seconds):
        return async_to_sync(long_polls.poll)(rf.get("/"), lambda: found, bool, seconds, ("session", "a"))

    assert poll("news", 20) == "news"
    assert poll(None, 0) is None
    with pytest.raises(Overloaded, match="ulimit -n"):
        poll(None, 20)
