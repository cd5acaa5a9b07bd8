import pytest
from asgiref.sync import async_to_sync
from autobahn.exception import Disconnected
from channels.testing import WebsocketCommunicator

from inbox.accounts import access
from inbox.web.socket import LiveConsumer

pytest_plugins = ["tests.world"]


async def closing_tab(scope, receive, send):
    """As Daphne serves one between its close frame and the end of its connection."""

    async def refuse_frames(message):
        if message["type"] == "websocket.send":
            raise Disconnected("Attempt to send on a closed protocol")
        await send(message)

    await LiveConsumer.as_asgi()(scope, receive, refuse_frames)


@pytest.mark.django_db(transaction=True)
def test_a_tab_that_is_closing_costs_the_others_nothing(world, caplog):
    headers = [(b"host", b"testserver"), (b"authorization", f"Bearer {access.new_token('viewer')}".encode())]

    @async_to_sync
    async def first_frame():
        tabs = [
            WebsocketCommunicator(application, "/live/?page=inbox", headers)
            for application in (closing_tab, closing_tab, LiveConsumer.as_asgi())
        ]
        for tab in tabs:
            await tab.connect(10)
        frame = await tabs[-1].receive_json_from(10)
        for tab in tabs:
            await tab.disconnect(timeout=10)
        return frame

    assert first_frame()["lane"] == "inbox"
    assert not caplog.records
