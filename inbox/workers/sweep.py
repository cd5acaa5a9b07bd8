"""Periodic checks for what no event announces: expired asks, silent agents and stalls."""

import asyncio

from inbox.lib.threads import callers, run
from inbox.safeguards import stalls
from inbox.sync import agents, servers
from inbox.talk import asks

SWEEP_SECONDS = 5


def sweep_once() -> None:
    asks.sweep()
    agents.notice_silence()
    servers.drop_abandoned()
    stalls.sweep()


async def sweep() -> None:
    while True:
        await run(callers, sweep_once)
        await asyncio.sleep(SWEEP_SECONDS)
