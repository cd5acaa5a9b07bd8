"""What our commands share: a data folder that is ready, and errors that are one sentence."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection

from inbox.accounts import revocations
from inbox.management import upgrade
from inbox.models import Site
from inbox.refusals import Refusal
from inbox.store import health
from inbox.workers.team import LEADING

PREPARING = 0x5E55_0002


class SiteCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except health.OUTAGES as error:
            raise CommandError(f"The database failed ({brief(error)}); run `sessionsite doctor`.") from None
        except DatabaseError as error:
            if health.is_damage(error):
                raise CommandError(health.DAMAGED) from None
            raise
        finally:
            connection.close()
            if settings.TEAM:
                connection.close_pool()  # type: ignore[attr-defined]


def brief(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).partition("\n")[0].lower()


def make_folder() -> None:
    """For its owner alone."""
    try:
        settings.DATA.mkdir(parents=True, exist_ok=True)
        settings.DATA.chmod(settings.DATA.stat().st_mode & 0o700)
    except OSError as error:
        raise unusable_folder(error) from None
    os.umask(0o077)


def unusable_folder(error: Exception) -> CommandError:
    damaged = health.is_damage(error)
    advice = "run `sessionsite restore` on a backup" if damaged else "set SESSIONSITE_DATA to one you can write"
    return CommandError(f"Cannot use the data folder {settings.DATA} ({brief(error)}); {advice}.")


def prepare(static_files: bool = False) -> None:
    """Makes the data folder, and brings the database up to date."""
    make_folder()
    try:
        with one_at_a_time():
            upgrade.migrate()
            Site.objects.get_or_create(id=1)
            revocations.apply_waiting()
            if static_files:
                call_command("collectstatic", interactive=False, verbosity=0)
    except (OSError, DatabaseError) as error:
        if settings.TEAM and isinstance(error, DatabaseError):
            raise CommandError(
                f"Cannot use PostgreSQL ({brief(error)}); check that it runs, and SESSIONSITE_DATABASE_URL."
            ) from None
        raise unusable_folder(error) from None


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Workers that start together must not migrate together."""
    if not settings.TEAM:
        yield
        return
    with own_connection() as held:
        held.execute("SELECT pg_advisory_lock(%s)", [PREPARING])
        yield


@contextmanager
def own_connection() -> Iterator[Any]:
    """To PostgreSQL. Not from the pool, which would keep its locks, and on failing say only that it had timed out."""
    import psycopg

    options: dict[str, Any] = connection.get_connection_params() | {"options": "", "connect_timeout": 5}
    with connection.wrap_database_errors, psycopg.connect(**options, autocommit=True) as held:
        yield held


@contextmanager
def nobody_serving() -> Iterator[None]:
    if not settings.TEAM:
        with sole_site():
            yield
        return
    with own_connection() as held:
        if held.execute("SELECT pg_try_advisory_lock(%s)", [LEADING]).fetchone() != (True,):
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
