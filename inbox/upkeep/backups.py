"""Backing up and restoring."""

import os
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from inbox import clock
from inbox.refusals import Refusal
from inbox.store import schema

NOT_A_BACKUP = "name a file that `sessionsite backup` made"


def run_postgres_tool(*command: str | Path) -> str:
    """Returns what the program printed."""
    database = connection.settings_dict
    names = {"HOST": "PGHOST", "PORT": "PGPORT", "USER": "PGUSER", "PASSWORD": "PGPASSWORD", "NAME": "PGDATABASE"}
    env = os.environ | {variable: str(database[name]) for name, variable in names.items() if database[name]}
    try:
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
    except FileNotFoundError:
        raise Refusal(f"{command[0]} is not on your PATH; install PostgreSQL's client programs.") from None
    except subprocess.CalledProcessError as error:
        raise ToolFailed(" ".join(error.stderr.split())) from None


class ToolFailed(Refusal):
    """One of PostgreSQL's programs ran, and said what was wrong."""


def sqlite_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def backup(file: Path) -> None:
    """Copies one consistent moment of the database, while the site goes on writing."""
    if file.exists():
        raise Refusal(f"{file} exists; name a new file, or a folder.")
    if not settings.TEAM and not sqlite_file().exists():
        raise Refusal(f"{settings.DATA} holds no database; set SESSIONSITE_DATA to the site's data folder.")
    partial = file.with_name(f"{file.name}.partial")
    try:
        partial.write_bytes(b"")
        if settings.TEAM:
            run_postgres_tool("pg_dump", "--format=custom", "--file", partial)
        else:
            with closing(sqlite3.connect(sqlite_file())) as source:
                source.execute("VACUUM INTO ?", [str(partial)])
        partial.rename(file)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(f"Cannot write {file} ({getattr(error, 'strerror', error)}); choose another place.") from None
    finally:
        if partial.exists():
            partial.unlink()


def check(file: Path) -> None:
    """Refuses a file that is no backup, is damaged, or is too new for this version."""
    try:
        applied = postgres_migrations(file) if settings.TEAM else sqlite_migrations(file)
    except (sqlite3.Error, ToolFailed) as error:
        raise Refusal(f"Cannot restore from {file} ({error}); {NOT_A_BACKUP}.") from None
    if not any(app == schema.APP for app, _ in applied):
        raise Refusal(f"Cannot restore from {file} (it holds no Sessionsite database); {NOT_A_BACKUP}.")
    if schema.is_newer(applied):
        raise Refusal(f"A newer version of Sessionsite made {file}; upgrade to that version to restore it.")


def open_read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)


def sqlite_migrations(file: Path) -> list[tuple[str, str]]:
    with closing(open_read_only(file)) as source:
        if source.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
        return source.execute("SELECT app, name FROM django_migrations").fetchall()


def postgres_migrations(file: Path) -> list[tuple[str, str]]:
    script = run_postgres_tool("pg_restore", "--data-only", "--table=django_migrations", "--file=-", file.absolute())
    # Each row is a line of its id, app, name and time, between tabs.
    return re.findall(r"^\d+\t(\w+)\t(\w+)\t", script, re.MULTILINE)


def restore(file: Path) -> None:
    """Replaces the whole database with a checked backup, or else leaves it as it was."""
    if settings.TEAM:
        restore_postgres(file)
    else:
        restore_sqlite(file)


def restore_postgres(file: Path) -> None:
    # pg_restore drops only what the backup holds. Tables added since would stop it, or stop the next migration.
    tables = [name for name in connection.introspection.table_names() if name.startswith(f"{schema.APP}_")]
    drops = [f"--command=DROP TABLE {connection.ops.quote_name(name)} CASCADE" for name in tables]
    with tempfile.TemporaryDirectory(dir=settings.DATA) as folder:
        script = f"--file={folder}/restore.sql"
        run_postgres_tool("pg_restore", "--clean", "--if-exists", "--no-owner", script, file.absolute())
        options = ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        run_postgres_tool("psql", *options, "--command=SET client_min_messages = error", *drops, script)


def restore_sqlite(file: Path) -> None:
    database = sqlite_file()
    connection.close()
    # Copied whole before anything is moved, so that a failure leaves the old database in place.
    partial = database.with_name(f"{database.name}.partial")
    try:
        partial.write_bytes(b"")
        with closing(open_read_only(file)) as source, closing(sqlite3.connect(partial)) as target:
            source.backup(target)
        aside = f"{database.name}.replaced-{clock.now()}"
        for suffix in ("", "-wal", "-shm"):
            if (old := database.with_name(database.name + suffix)).exists():
                old.rename(database.with_name(aside + suffix))
        partial.rename(database)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise Refusal(f"Cannot restore from {file} ({cause}); make room in {settings.DATA}.") from None
    finally:
        partial.unlink(missing_ok=True)
