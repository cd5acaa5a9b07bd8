"""Whether this version can use a database, judged by the migrations applied to it, and a quick start for a new one."""

from collections.abc import Iterable
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader

APP = "inbox"
# What the migrations make of an empty SQLite database, one statement a line. `python -m tests.new_database` writes it.
NEW_DATABASE = Path(__file__).with_name("new_database.sql")


def is_newer(applied: Iterable[tuple[str, str]]) -> bool:
    """Whether a migration was applied that this version does not have. Each is an app's label and a name."""
    known = MigrationLoader(None).disk_migrations
    return any(app == APP and (app, name) not in known for app, name in applied)


def is_empty_sqlite() -> bool:
    return connection.vendor == "sqlite" and not connection.introspection.table_names()


def create_tables() -> None:
    """Saves the seconds that migrations take. It records those that it stands for, so any later ones run as usual."""
    with connection.cursor() as cursor:
        for statement in NEW_DATABASE.read_text().splitlines():
            cursor.execute(statement)
