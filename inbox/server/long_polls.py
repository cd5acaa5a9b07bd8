"""Lets an agent's long poll wait outside Django, where it takes a third of the memory.

Django answers the poll at once. If that answer holds no news, we keep it back and wait. When the time is up we send it;
if it is out of date by then, or earlier, Django answers again.
"""

import asyncio
from typing import Any

from inbox.server.request_threads import Application
from inbox.store import waiting

Message = dict[str, Any]


def with_parked_polls(django: Application) -> Application:
    async def answer(scope: Message, parking: waiting.Parking) -> list[Message]:
        request: asyncio.Queue[Message] = asyncio.Queue()
        request.put_nowait({"type": "http.request"})
        response: list[Message] = []

        async def keep(message: Message) -> None:
            response.append(message)

        await django(scope | {waiting.PARKING: parking}, request.get, keep)
        return response

    async def application(scope: Message, receive: Any, send: Any) -> None:
        if scope["method"] != "GET":
            await django(scope, receive, send)
            return
        parking = waiting.Parking()
        response = await answer(scope, parking)
        if parking.wait_for_change:
            changed = asyncio.ensure_future(parking.wait_for_change())
            gone = asyncio.create_task(disconnected(receive))
            try:
                await asyncio.wait([changed, gone], return_when=asyncio.FIRST_COMPLETED)
            finally:
                changed.cancel()
                gone.cancel()
            if not changed.done():
                return
            # Django also has the words for whatever went wrong.
            if changed.exception() or changed.result():
                response = await answer(scope, waiting.Parking(time_is_up=True, failure=changed.exception()))
        for message in response:
            await send(message)

    return application


async def disconnected(receive: Any) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
