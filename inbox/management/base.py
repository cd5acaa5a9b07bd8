"""What our commands share: a data folder that is ready, and errors that are one sentence."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from inbox.refusals import Refusal


class SiteCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None


def prepare() -> None:
    """Makes the data folder, for its owner alone, and brings the database up to date."""
    try:
        settings.DATA.mkdir(parents=True, exist_ok=True)
        settings.DATA.chmod(settings.DATA.stat().st_mode & 0o700)
        os.umask(0o077)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
    except (OSError, DatabaseError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise CommandError(
            f"Cannot use the data folder {settings.DATA} ({cause.lower()}); set SESSIONSITE_DATA to one you can write."
        ) from None


@contextmanager
def sole_site() -> Iterator[None]:
    """Two sites on one database would each mark the other's servers as down, and send its messages."""
    # SQLite's lock works on every platform, and ends with the process.
    with closing(sqlite3.connect(settings.DATA / "serving.lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise CommandError(
                f"Another Sessionsite already serves {settings.DATA}; stop it, or set SESSIONSITE_DATA to a new folder."
            ) from None
        yield
