"""Runs Django's requests on threads that are reused.

Under ASGI, Django starts a thread for each request, and opens a database connection there that only the garbage
collector closes. A reused thread already has its connection, so a request does not wait for either, and a thousand
open requests do not hold a thousand threads and connections.
"""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from django.db import connections

Application = Callable[..., Awaitable[None]]
# How many idle threads are kept for pages.
KEPT = 4
# How many threads serve all agents.
SHARED = 3


def shut_down(thread: ThreadPoolExecutor) -> None:
    thread.submit(connections.close_all)
    thread.shutdown(wait=False)


def with_reused_threads(django: Application) -> Application:
    """For pages. Each request has a thread to itself, so a slow one holds up no other."""
    idle: list[ThreadPoolExecutor] = []

    async def serve(*request: Any) -> None:
        thread = idle.pop() if idle else ThreadPoolExecutor(1, "request")
        try:
            async with ThreadSensitiveContext(executor=thread):
                await django(*request)
        except Exception:
            shut_down(thread)
            raise
        if len(idle) < KEPT:
            idle.append(thread)
        else:
            shut_down(thread)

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
