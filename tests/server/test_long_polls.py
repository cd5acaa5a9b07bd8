"""A long poll that waits outside Django, through the real ASGI handler."""

import asyncio
import json

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.core.asgi import get_asgi_application

from inbox.accounts import access
from inbox.control import stopping
from inbox.events import RequestSeen, StateSeen
from inbox.server.long_polls import with_deferred_waits
from inbox.server.request_threads import with_shared_threads
from inbox.store import waiting
from inbox.sync import agents
from tests.test_waiting import eventually

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def token():
    secret = agents.new_token("shop")
    running = [StateSeen(session=id, state="working") for id in ("asker", "other")]
    request = RequestSeen(session="asker", id="r", kind="permission")
    agents.report(access.find(secret, "api").server, [*running, request], "digest")
    return secret


@async_to_sync
async def poll(token, seconds, meanwhile):
    """The answer's body, if one is sent. `meanwhile` runs once the poll is waiting, and gets the caller's line."""
    scope = {
        "type": "http",
        "method": "GET",
        "path": "/api/agent/requests/r",
        "query_string": f"wait={seconds}".encode(),
        "headers": [(b"host", b"testserver"), (b"authorization", f"Bearer {token}".encode())],
    }
    incoming, sent = asyncio.Queue(), asyncio.Queue()
    incoming.put_nowait({"type": "http.request"})
    application = with_deferred_waits(with_shared_threads(get_asgi_application()))
    serving = asyncio.create_task(application(scope, incoming.get, sent.put))
    await eventually(waiting.count)
    await meanwhile(incoming)
    await asyncio.wait_for(serving, 20)
    await eventually(lambda: not waiting.count())
    messages = [sent.get_nowait() for _ in range(sent.qsize())]
    return json.loads(messages[1]["body"]) if messages else None


def stop(session_id):
    return lambda line: sync_to_async(stopping.stop)(session_id, "owner")


def test_news_ends_the_wait(token):
    assert poll(token, 25, stop("asker"))["stops"] == ["asker"]


def test_the_answer_at_the_end_of_the_time_is_as_things_stand_then(token):
    answer = poll(token, 2, stop("other"))
    assert (answer["state"], answer["stops"]) == ("pending", ["other"])


def test_an_agent_that_hangs_up_gives_up_its_place(token):
    assert poll(token, 25, lambda line: line.put({"type": "http.disconnect"})) is None
