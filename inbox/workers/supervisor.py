"""Starts every worker, and starts it again if it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from django.conf import settings

from inbox.lib.threads import callers, readers, run, writer
from inbox.notifications.worker import send_notifications
from inbox.projection import edits
from inbox.queries import site
from inbox.store import changes, health
from inbox.sync import servers
from inbox.sync.discover import discover
from inbox.sync.follow import follow
from inbox.upkeep import availability
from inbox.upkeep.integrity import watch_for_damage
from inbox.workers import team
from inbox.workers.sweep import sweep

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[None]]
# A worker that has run this long since its last crash counts as healthy again.
STEADY_SECONDS = 5


async def supervise(local_url: str, discovery: bool) -> None:
    async def lead() -> None:
        if settings.TEAM:
            await run(writer, servers.take_over, local_url)
        workers: dict[str, Work] = {"servers": follow_all, "sweep": sweep, "notifications": send_notifications}
        workers["earlier edits"] = list_earlier_edits
        await run_all(workers | ({"discovery": discover} if discovery else {}))

    workers: dict[str, Work] = {"poll": poll, "probe": check_database}
    if not settings.TEAM:
        workers["integrity"] = watch_for_damage
    workers["lead"] = partial(team.when_leading, lead) if settings.TEAM else lead
    await run_all(workers | ({"relay": team.relay_hints} if settings.REDIS_URL else {}))


async def run_all(workers: dict[str, Work]) -> None:
    async with asyncio.TaskGroup() as tasks:
        for name, work in workers.items():
            tasks.create_task(keep_running(name, work))


async def keep_running(name: str, work: Work) -> None:
    part = f"worker “{name}”"
    try:
        while True:
            steady = asyncio.get_running_loop().call_later(STEADY_SECONDS, health.clear, part)
            try:
                await work()
            except* health.OUTAGES as outages:
                health.outage(outages.exceptions[0])
            except* Exception as errors:
                report_crash(part, errors)
            finally:
                steady.cancel()
            await asyncio.sleep(1)
    finally:
        health.problems.pop(part, None)


def report_crash(part: str, errors: ExceptionGroup) -> None:
    if errors.subgroup(health.is_damage):
        health.note_damage()
        return
    if part not in health.problems:
        log.error("The %s crashed.", part, exc_info=errors)
    health.fail(part, f"The {part} crashed, and is being started again. Its terminal shows why.")


async def poll() -> None:
    """Notices the writes of management commands, which run in other processes and send no hints."""
    while True:
        revision = (await run(readers, site.current)).revision
        if revision != changes.latest:
            changes.announce(revision, changes.TOPICS)
        await asyncio.sleep(1)


async def check_database() -> None:
    while True:
        await run(callers, availability.check)
        await asyncio.sleep(1 if health.problems else 5)


async def list_earlier_edits() -> None:
    """Has work only after an upgrade. It pauses between batches, so that the site stays quick meanwhile."""
    while await run(writer, edits.list_some_earlier):
        await asyncio.sleep(0.25)
    await asyncio.Event().wait()


async def follow_all() -> None:
    """Keeps one task for each followed server, and replaces it when the address or the credentials change."""
    tasks: dict[tuple[int, str, str, str], asyncio.Task[None]] = {}
    try:
        with changes.Watch("site") as watch:
            while True:
                wanted = {
                    (server.id, server.url, server.username, server.password): server
                    for server in await run(readers, site.servers)
                }
                for key in tasks.keys() - wanted.keys():
                    tasks.pop(key).cancel()
                for key in wanted.keys() - tasks.keys():
                    tasks[key] = asyncio.create_task(keep_running(f"server {key[0]}", partial(follow, wanted[key])))
                await watch.wait()
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)
