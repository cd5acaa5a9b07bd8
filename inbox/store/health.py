"""What is wrong with this process now. It is kept in memory, since the database may be what is wrong.

/healthz shows the problems to anyone, so they name no path, address or session.
"""

import logging
import re
import sqlite3

from django.db import InterfaceError, OperationalError

from inbox.store import changes

log = logging.getLogger(__name__)

# The database is unusable for now, as opposed to a query being wrong.
OUTAGES = (OperationalError, InterfaceError)
DISK_FULL = "The disk is full, so nothing can be stored. Free some space, and it carries on."
DAMAGED = "The database is damaged. Stop the site, and run `sessionsite restore` on a backup."
# The one part that a worker can do without.
REDIS = "Redis connection"

# For each failing part of the site, a sentence that says what is wrong.
problems: dict[str, str] = {}


def fail(part: str, problem: str) -> None:
    if problems.get(part) != problem:
        problems[part] = problem
        log.warning("%s", problem)
        changes.wake(["site"])


def clear(part: str) -> None:
    if problems.pop(part, None):
        log.info("The %s works again.", part)
        changes.wake(["site"])


def is_temporary(error: Exception) -> bool:
    """PostgreSQL raises the same error for a row that is too large for an index (class 54), which no retry helps."""
    return isinstance(error, OUTAGES) and not (getattr(error.__cause__, "sqlstate", None) or "").startswith("54")


def is_damage(error: BaseException) -> bool:
    cause = error.__cause__ or error
    # The low byte of SQLite's error code is its kind. PostgreSQL has one code for a table, and one for an index.
    in_sqlite = getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return in_sqlite or getattr(cause, "sqlstate", None) in ("XX001", "XX002")


def note_damage() -> None:
    """Unlike an outage, damage is permanent, so this problem is never cleared."""
    fail("stored data", DAMAGED)


def outage(error: BaseException) -> str:
    """Records that the database failed, and returns the sentence that says how."""
    cause = str(error).lower()
    if re.search(r"\b(full|space|disk i/o)\b", cause):
        problem = DISK_FULL
    elif re.search(r"\block(ed)?\b", cause):
        problem = "The database is locked by another program. Nothing is lost; it carries on once that lets go."
    else:
        problem = "The database cannot be reached. It carries on once it is back; `sessionsite doctor` says more."
    fail("database", problem)
    return problem
