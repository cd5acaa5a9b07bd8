"""What falls due by the clock, rather than by an event."""

import asyncio

from inbox.actions import agents, asks, servers, stalls
from inbox.threads import callers, run

SWEEP_SECONDS = 5


def sweep_once() -> None:
    asks.sweep()
    agents.notice_silence()
    servers.drop_cut_off()
    stalls.sweep()


async def sweep() -> None:
    while True:
        await run(callers, sweep_once)
        await asyncio.sleep(SWEEP_SECONDS)
