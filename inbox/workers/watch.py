"""What falls due by the clock, rather than by an event."""

import asyncio

from inbox.actions import agents, asks, stalls
from inbox.threads import callers, run

SWEEP_SECONDS = 5


def sweep_once() -> None:
    asks.sweep()
    agents.notice_silence()
    stalls.sweep()


async def sweep() -> None:
    while True:
        await run(callers, sweep_once)
        await asyncio.sleep(SWEEP_SECONDS)
