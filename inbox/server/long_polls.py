"""Lets an agent's long poll wait outside Django, where it takes a third of the memory.

Django answers the poll at once. If that answer holds no news, we keep it back and wait. If nothing has changed when
the time is up, we send that answer. Otherwise Django answers again.
"""

import asyncio
from typing import Any

from inbox.api.long_polls import SCOPE_KEY, DeferredWait
from inbox.server.request_threads import Application

Message = dict[str, Any]


def with_deferred_waits(django: Application) -> Application:
    async def answer(scope: Message, deferred: DeferredWait) -> list[Message]:
        request: asyncio.Queue[Message] = asyncio.Queue()
        request.put_nowait({"type": "http.request"})
        response: list[Message] = []

        async def keep(message: Message) -> None:
            response.append(message)

        await django(scope | {SCOPE_KEY: deferred}, request.get, keep)
        return response

    async def application(scope: Message, receive: Any, send: Any) -> None:
        if scope["method"] != "GET":
            await django(scope, receive, send)
            return
        deferred = DeferredWait()
        response = await answer(scope, deferred)
        if deferred.wait_for_change:
            changed = asyncio.ensure_future(deferred.wait_for_change())
            disconnection = asyncio.create_task(disconnected(receive))
            try:
                await asyncio.wait([changed, disconnection], return_when=asyncio.FIRST_COMPLETED)
            finally:
                changed.cancel()
                disconnection.cancel()
            if not changed.done():
                return
            # Run the view again if something changed, or if waiting failed: Django then sends its usual error response.
            if changed.exception() or changed.result():
                response = await answer(scope, DeferredWait(is_over=True, failure=changed.exception()))
        for message in response:
            await send(message)

    return application


async def disconnected(receive: Any) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
