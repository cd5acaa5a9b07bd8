"""Sends notifications as they fall due. Each address has a task of its own, so a slow one delays no other."""

import asyncio

from inbox import clock
from inbox.lib.threads import callers, run
from inbox.notifications import delivery
from inbox.store import changes

SECONDS_BETWEEN_MESSAGES = 10
SECONDS_BETWEEN_CHECKS = 1


async def send_notifications() -> None:
    busy: set[int] = set()

    async def send(address_id: int) -> None:
        await run(callers, delivery.send_due, address_id)
        await asyncio.sleep(SECONDS_BETWEEN_MESSAGES)
        busy.remove(address_id)

    with changes.Watch("items", "outbox", "site") as watch:
        async with asyncio.TaskGroup() as tasks:
            while True:
                due, next_at = await run(callers, delivery.schedule)
                for address_id in set(due) - busy:
                    busy.add(address_id)
                    tasks.create_task(send(address_id))
                await asyncio.sleep(SECONDS_BETWEEN_CHECKS)
                await watch.wait(None if next_at is None else (next_at - clock.now()) / clock.SECOND)
