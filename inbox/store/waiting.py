"""Long polls. A waiter holds no thread or database connection, and only changes to its own sessions wake it.

One task reads which sessions have changed, and wakes only their waiters. It reads that from the database, so a
write by another worker, or by a command, wakes the same waiters as our own would.
"""

import asyncio
import contextlib
import logging
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from django.db import connection

from inbox.lib import threads
from inbox.refusals import Overloaded
from inbox.store import changes, health

log = logging.getLogger(__name__)

T = TypeVar("T")
# ("session", its id), or ("server", its id) for all of that server's sessions.
Subject = tuple[str, str | int]

CHANGED_SESSIONS = """
    SELECT id, server_id FROM inbox_session WHERE id IN (
        SELECT id FROM inbox_session WHERE revision > %(since)s
        UNION SELECT session_id FROM inbox_inboxitem WHERE revision > %(since)s
        UNION SELECT session_id FROM inbox_message WHERE revision > %(since)s
        UNION SELECT sender_id FROM inbox_message WHERE revision > %(since)s
    )
"""

# The most waiters at once. Each holds a socket, so the server sets this from the limit on open files.
capacity = sys.maxsize


def current_revision() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT coalesce(max(revision), 0) FROM inbox_site")
        return cursor.fetchone()[0]


def changed_since(since: int) -> tuple[int, set[Subject]]:
    # Read first: a row that is newer than this is found again next time, and none is missed.
    revision = current_revision()
    subjects: set[Subject] = set()
    with connection.cursor() as cursor:
        cursor.execute(CHANGED_SESSIONS, {"since": since})
        for session_id, server_id in cursor.fetchall():
            subjects |= {("session", session_id), ("server", server_id)}
    return revision, subjects


class Dispatcher:
    """Wakes the waiters of one event loop, for as long as there are any."""

    def __init__(self) -> None:
        self.waits: dict[Subject, set[asyncio.Event]] = defaultdict(set)
        self.count = 0
        self.task = asyncio.create_task(self.run())

    async def run(self) -> None:
        revision = None
        with changes.Watch("items", "outbox") as watch:
            while True:
                try:
                    if revision is None:
                        revision = await threads.run(threads.readers, current_revision)
                        # Wake every waiter once: one may have checked the database before this revision, and would miss
                        # the change.
                        subjects = set(self.waits)
                    else:
                        revision, subjects = await threads.run(threads.readers, changed_since, revision)
                except Exception as error:
                    if not isinstance(error, health.OUTAGES):
                        log.exception("Could not find out what changed for the waiting agents; trying again.")
                    await asyncio.sleep(1)
                    continue
                for subject in subjects:
                    for changed in self.waits.get(subject, ()):
                        changed.set()
                await watch.wait()


# A server has one loop. Django's test client makes one for each request.
_dispatchers: dict[asyncio.AbstractEventLoop, Dispatcher] = {}


@contextlib.contextmanager
def watching(subject: Subject) -> Iterator[asyncio.Event]:
    loop = asyncio.get_running_loop()
    if loop not in _dispatchers:
        _dispatchers[loop] = Dispatcher()
    dispatcher = _dispatchers[loop]
    changed = asyncio.Event()
    dispatcher.waits[subject].add(changed)
    dispatcher.count += 1
    try:
        yield changed
    finally:
        dispatcher.count -= 1
        dispatcher.waits[subject].remove(changed)
        if not dispatcher.waits[subject]:
            del dispatcher.waits[subject]
        if not dispatcher.count:
            del _dispatchers[loop]
            dispatcher.task.cancel()


def count() -> int:
    return sum(dispatcher.count for dispatcher in list(_dispatchers.values()))


def check_capacity() -> None:
    if count() >= capacity:
        raise Overloaded(
            f"{capacity:,} agents are waiting, which is all that this process has room for; "
            "try again shortly, or start Sessionsite with a higher `ulimit -n`."
        )


async def until(find: Callable[[], T], seconds: float, subject: Subject) -> T:
    """What `find` reads from the database, as soon as that is truthy, or once the time is up.

    `find` runs again when one of the subject's sessions, inbox items or messages has changed.
    """
    if not seconds:
        return await threads.run(threads.waits, find)
    deadline = time.monotonic() + seconds
    with watching(subject) as changed:
        while not (found := await threads.run(threads.waits, find)) and time.monotonic() < deadline:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline - time.monotonic()):
                    await changed.wait()
            changed.clear()
        return found
