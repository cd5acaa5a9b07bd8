"""Finds damage in the SQLite file, which otherwise shows only when a query happens to read that page."""

import asyncio
import sqlite3
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from inbox.lib.threads import callers
from inbox.store import health

SHORTEST_PAUSE_SECONDS = 10
# A check reads the whole file, so a large one is checked less often.
PAUSE_SECONDS_PER_MEGABYTE = 10


async def watch_for_damage() -> None:
    file = Path(settings.DATABASES["default"]["NAME"])
    while True:
        if not await is_intact(file):
            health.note_damage()
        await asyncio.sleep(max(SHORTEST_PAUSE_SECONDS, file.stat().st_size / 2**20 * PAUSE_SECONDS_PER_MEGABYTE))


async def is_intact(file: Path) -> bool:
    # A new connection, since an old one would answer from its cache.
    database = sqlite3.connect(file, check_same_thread=False)
    checking = callers.submit(quick_check, database)
    checking.add_done_callback(lambda _: database.close())
    try:
        return await asyncio.wrap_future(checking)
    except asyncio.CancelledError:
        with suppress(sqlite3.ProgrammingError):  # the check may just have ended
            database.interrupt()  # or stopping the site would wait for the check
        raise


def quick_check(database: sqlite3.Connection) -> bool:
    try:
        return database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        return not health.is_damage(error)
