"""Where blocking work runs. Separate pools, so that a hung server or a long write never stalls a page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from channels.db import DatabaseSyncToAsync

T = TypeVar("T")

writer = ThreadPoolExecutor(1, "writer")
readers = ThreadPoolExecutor(3, "reader")
callers = ThreadPoolExecutor(32, "caller")
# For long polls' queries, so that no page queues behind a thousand agents that wake at once.
waits = ThreadPoolExecutor(2, "wait")
# Set by tests, to use no pool: a test's transaction is visible on its own thread only.
inline = False


async def run(pool: ThreadPoolExecutor, work: Callable[..., T], *args: Any) -> T:
    if inline:
        return await sync_to_async(work)(*args)
    return await DatabaseSyncToAsync(work, thread_sensitive=False, executor=pool)(*args)
