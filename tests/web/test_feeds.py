import asyncio

import pytest
from asgiref.sync import async_to_sync

from inbox.queries import site
from inbox.web.live import feeds
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


@pytest.mark.django_db(transaction=True)
def test_a_frame_that_could_not_be_sent_is_sent_again(world):
    world.start("a")
    before = site.current().revision
    world.ask("a", "lost-once")

    @async_to_sync
    async def first_frame_that_arrives():
        arrived, failures = asyncio.Queue(), [OSError("It did not fit.")]

        async def send(data):
            if failures:
                raise failures.pop()
            arrived.put_nowait(data)

        reader = feeds.Reader(send, before)
        feed = feeds.join(Page("inbox", "", 0), "inbox", reader)
        try:
            return await asyncio.wait_for(arrived.get(), 10), reader.unacknowledged
        finally:
            feeds.leave(feed, reader)

    frame, unacknowledged = first_frame_that_arrives()
    assert "item-lost-once" in frame
    assert unacknowledged == 1
