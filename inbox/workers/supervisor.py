"""Starts every worker, and starts it again if it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from inbox import changes
from inbox.models import Server
from inbox.queries import site
from inbox.threads import readers, run
from inbox.workers.discover import discover
from inbox.workers.follow import follow
from inbox.workers.watch import notify_people, sweep

log = logging.getLogger(__name__)


async def supervise(discovery: bool) -> None:
    workers = [follow_all, poll, sweep, notify_people, *([discover] if discovery else [])]
    await asyncio.gather(*(keep_running(work.__name__, work) for work in workers))


async def keep_running(name: str, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception:
            log.exception("The worker “%s” failed, and starts again.", name)
        await asyncio.sleep(1)


async def poll() -> None:
    """Commands write from processes of their own, which cannot hint to this one."""
    while True:
        revision = (await run(readers, site.current)).revision
        if revision != changes.latest:
            changes.announce(revision)
        await asyncio.sleep(1)


async def follow_all() -> None:
    tasks: dict[tuple[int, str, str], asyncio.Task[None]] = {}
    try:
        with changes.Watch("site") as watch:
            while True:
                followed: list[Server] = await run(readers, site.servers)
                wanted = {(server.id, server.url, server.password): server for server in followed}
                for key in tasks.keys() - wanted.keys():
                    tasks.pop(key).cancel()
                for key in wanted.keys() - tasks.keys():
                    tasks[key] = asyncio.create_task(keep_running(wanted[key].name, partial(follow, wanted[key])))
                await watch.wait()
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)
