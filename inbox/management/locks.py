"""Locks that keep two Sessionsite processes from harming one database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from inbox.management.data_folder import unusable_folder
from inbox.workers.team import LEADER_LOCK

# The key of a PostgreSQL advisory lock.
PREPARING = 0x5E55_0002


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Workers that start together must not migrate together."""
    if not settings.TEAM:
        yield
        return
    with own_connection() as postgres:
        postgres.execute("SELECT pg_advisory_lock(%s)", [PREPARING])
        yield


@contextmanager
def own_connection() -> Iterator[Any]:
    """A PostgreSQL connection outside the pool, which would keep its locks and report any failure as a timeout."""
    import psycopg

    options: dict[str, Any] = connection.get_connection_params() | {"options": "", "connect_timeout": 5}
    with connection.wrap_database_errors, psycopg.connect(**options, autocommit=True) as postgres:
        yield postgres


@contextmanager
def nobody_serving() -> Iterator[None]:
    """Refuses if a site serves this database, and keeps one from taking it over until the block ends."""
    if not settings.TEAM:
        with sole_site():
            yield
        return
    with own_connection() as postgres:
        if postgres.execute("SELECT pg_try_advisory_lock(%s)", [LEADER_LOCK]).fetchone() != (True,):
            raise CommandError("Another Sessionsite already serves this database; stop every worker first.")
        yield


@contextmanager
def sole_site() -> Iterator[None]:
    """Two sites on one SQLite file would each mark the other's servers as down, and send its messages."""
    if settings.TEAM:
        yield
        return
    # SQLite's lock works on every platform, and ends with the process.
    try:
        lock = sqlite3.connect(settings.DATA / "serving.lock", timeout=0)
    except sqlite3.Error as error:
        raise unusable_folder(error) from None
    with closing(lock):
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise CommandError(
                f"Another Sessionsite already serves {settings.DATA}; stop it, or set SESSIONSITE_DATA to a new folder."
            ) from None
        yield
