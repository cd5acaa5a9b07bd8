"""Django would start a thread for each request, and open a database connection there that only the garbage collector
closes. Lending it a thread that has one saves the time, and the memory."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from django.db import connections

Application = Callable[..., Awaitable[None]]
KEPT = 4
SHARED = 3


def end(thread: ThreadPoolExecutor) -> None:
    thread.submit(connections.close_all)
    thread.shutdown(wait=False)


def with_reused_threads(django: Application) -> Application:
    idle: list[ThreadPoolExecutor] = []

    async def serve(*request: Any) -> None:
        thread = idle.pop() if idle else ThreadPoolExecutor(1, "request")
        try:
            async with ThreadSensitiveContext(executor=thread):
                await django(*request)
        except Exception:
            end(thread)
            raise
        if len(idle) < KEPT:
            idle.append(thread)
        else:
            end(thread)

    return shielded(serve)


def with_shared_threads(django: Application) -> Application:
    """For agents' calls, of which a thousand may be open at once. They take turns on a few threads.

    So a view that is served this way must be async if it waits, or if it calls another server.
    """
    threads = itertools.cycle([ThreadPoolExecutor(1, "agent") for _ in range(SHARED)])

    async def serve(*request: Any) -> None:
        async with ThreadSensitiveContext(executor=next(threads)):
            await django(*request)

    return shielded(serve)


def shielded(serve: Application) -> Application:
    async def application(*request: Any) -> None:
        # At Ctrl-C Daphne cancels each request, and Django would leave tasks behind that still need the thread.
        await asyncio.shield(serve(*request))

    return application
