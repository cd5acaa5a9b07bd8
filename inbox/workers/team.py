"""What several workers need: one of them to lead, and a hint whenever another has written."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from channels.layers import get_channel_layer
from django.db import OperationalError, connection

from inbox.store import changes, health

LEADER_LOCK = 0x5E55_0001
GROUP = "changes"
REDIS_TIMEOUT_SECONDS = 3
NO_REDIS = "Redis cannot be reached, so other workers' changes take up to a second longer to show."


async def when_leading(work: Callable[[], Awaitable[None]]) -> None:
    """Runs `work` while this process holds PostgreSQL's advisory lock, which ends with its connection."""
    import psycopg

    wanted = ("dbname", "host", "port", "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "service")
    options = {name: value for name, value in connection.get_connection_params().items() if name in wanted}

    async def ask(query: str) -> bool:
        async with asyncio.timeout(3):
            return (await (await held.execute(query)).fetchone()) == (True,)

    try:
        async with await psycopg.AsyncConnection.connect(**options, autocommit=True, connect_timeout=5) as held:
            # A leader that freezes, or whose machine vanishes, would otherwise keep the lock.
            await held.execute("SET idle_session_timeout = '6s'")
            while not await ask(f"SELECT pg_try_advisory_lock({LEADER_LOCK})"):
                await asyncio.sleep(1)
            task = asyncio.ensure_future(work())
            try:
                while not (await asyncio.wait([task], timeout=1))[0]:
                    await ask("SELECT true")
                await task
            finally:
                task.cancel()
                await asyncio.wait([task])
    except (psycopg.Error, TimeoutError) as error:
        raise OperationalError("the leader's connection was lost") from error


async def relay_hints() -> None:
    """Shares hints of writes through the Channels layer. A lost hint costs only time, since each worker also polls."""
    from redis.exceptions import RedisError

    layer = get_channel_layer()
    loop = asyncio.get_running_loop()
    pending: set[str] = set()
    written = asyncio.Event()

    def note(topics: frozenset[str]) -> None:
        pending.update(topics)
        written.set()

    async def send(channel: str) -> None:
        while True:
            # A lost subscription raises nothing, so a worker that is not writing sends empty hints to find out.
            with suppress(TimeoutError):
                await asyncio.wait_for(written.wait(), REDIS_TIMEOUT_SECONDS)
            written.clear()
            hint = {"type": "hint", "from": channel, "topics": list(pending)}
            pending.clear()
            await asyncio.wait_for(layer.group_send(GROUP, hint), REDIS_TIMEOUT_SECONDS)
            health.clear(health.REDIS)

    async def receive(channel: str) -> None:
        while True:
            hint = await layer.receive(channel)
            if hint["from"] != channel:
                changes.wake(hint["topics"])

    changes.relay = lambda topics: loop.call_soon_threadsafe(note, topics)
    try:
        async with asyncio.TaskGroup() as tasks:
            channel = await layer.new_channel()
            await layer.group_add(GROUP, channel)
            health.clear(health.REDIS)
            tasks.create_task(send(channel))
            tasks.create_task(receive(channel))
    except* (RedisError, OSError):
        health.fail(health.REDIS, NO_REDIS)
    finally:
        changes.relay = None
        with suppress(RedisError, OSError):
            await layer.flush()
