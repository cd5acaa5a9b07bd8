"""What falls due by the clock, rather than by an event."""

import asyncio

from inbox import changes
from inbox.actions import agents, asks, notify, stalls
from inbox.threads import callers, run

SWEEP_SECONDS = 5
BETWEEN_NOTIFICATIONS = 10


def sweep_once() -> None:
    asks.sweep()
    agents.notice_silence()
    stalls.sweep()


async def sweep() -> None:
    while True:
        await run(callers, sweep_once)
        await asyncio.sleep(SWEEP_SECONDS)


async def notify_people() -> None:
    with changes.Watch("items", "outbox") as watch:
        while True:
            sent, more = await run(callers, notify.send_due)
            await asyncio.sleep(BETWEEN_NOTIFICATIONS if sent else 1)
            if not more:
                await watch.wait()
