"""Backing up, restoring and pruning."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q

from inbox import clock, health
from inbox.batch import writing
from inbox.models import Entry, InboxItem, Message, Session, Site
from inbox.models.message import OPEN
from inbox.refusals import Refusal

LEAST_FREE_BYTES = 2**20
PRUNED_AT_ONCE = 20


def probe() -> None:
    """Finds a locked database or a full disk before a person's click does."""
    if shutil.disk_usage(settings.DATA).free < LEAST_FREE_BYTES and not settings.TEAM:
        health.fail("disk", health.DISK_FULL)
    else:
        health.mend("disk")
    if "database" in health.problems:
        with writing():
            return
    with transaction.atomic():
        list(Site.objects.select_for_update().values_list("id"))


def postgres_tool(*command: str | Path) -> None:
    database = connection.settings_dict
    names = {"HOST": "PGHOST", "PORT": "PGPORT", "USER": "PGUSER", "PASSWORD": "PGPASSWORD"}
    env = os.environ | {variable: str(database[name]) for name, variable in names.items() if database[name]}
    try:
        subprocess.run([*command, "--dbname", database["NAME"]], env=env, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise Refusal(f"{command[0]} is not on your PATH; install PostgreSQL's client programs.") from None
    except subprocess.CalledProcessError as error:
        raise Refusal(" ".join(error.stderr.split())) from None


def backup(file: Path) -> None:
    """One consistent moment, taken while the site goes on writing."""
    if file.exists():
        raise Refusal(f"{file} exists; name a new file, or a folder.")
    if not settings.TEAM and not Path(connection.settings_dict["NAME"]).exists():
        raise Refusal(f"{settings.DATA} holds no database; set SESSIONSITE_DATA to the site's data folder.")
    partial = file.with_name(f"{file.name}.partial")
    try:
        partial.write_bytes(b"")
        if settings.TEAM:
            postgres_tool("pg_dump", "--format=custom", "--file", partial)
        else:
            with closing(sqlite3.connect(connection.settings_dict["NAME"])) as source:
                source.execute("VACUUM INTO ?", [str(partial)])
        partial.rename(file)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(f"Cannot write {file} ({getattr(error, 'strerror', error)}); choose another place.") from None
    finally:
        if partial.exists():
            partial.unlink()


def restore(file: Path) -> None:
    if settings.TEAM:
        postgres_tool("pg_restore", "--clean", "--if-exists", "--no-owner", "--single-transaction", file)
        return
    database = Path(connection.settings_dict["NAME"])
    # Copied whole before anything is moved, so that a failure leaves the old database in place.
    partial = database.with_name(f"{database.name}.partial")
    try:
        partial.write_bytes(b"")
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as source:
            source.execute("SELECT revision FROM inbox_site")
            if source.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            with closing(sqlite3.connect(partial)) as target:
                source.backup(target)
        # Set aside unopened, since a damaged database is the usual reason to restore.
        aside = f"{database.name}.replaced-{clock.now()}"
        for suffix in ("", "-wal", "-shm"):
            if (old := database.with_name(database.name + suffix)).exists():
                old.rename(database.with_name(aside + suffix))
        partial.rename(database)
    except (OSError, sqlite3.Error) as error:
        cause = str(getattr(error, "strerror", error))
        full = isinstance(error, OSError) or "disk is full" in cause or "I/O" in cause
        cure = f"make room in {settings.DATA}" if full else "name a file that `sessionsite backup` made"
        raise Refusal(f"Cannot restore from {file} ({cause}); {cure}.") from None
    finally:
        partial.unlink(missing_ok=True)


def prune(days: int) -> tuple[int, int]:
    """Removes the transcripts of trees that have been still for this long. Returns how many sessions and entries."""
    held = Q(id__in=InboxItem.objects.filter(state="pending").values("session__root_id"))
    held |= Q(id__in=Message.objects.filter(Q(state__in=OPEN) | Q(owes_result=True)).values("session__root_id"))
    old = Session.objects.filter(
        parent_id="", active=False, tree_updated_at__lt=clock.now() - days * clock.DAY
    ).exclude(held)
    candidates = list(Session.objects.filter(root_id__in=old.values("id"), pruned=False).values_list("id", "root_id"))
    sessions = entries = 0
    # A few at a time, so that a running site is never kept waiting.
    for start in range(0, len(candidates), PRUNED_AT_ONCE):
        ids, roots = zip(*candidates[start : start + PRUNED_AT_ONCE], strict=True)
        with writing() as batch:
            still = batch.adopt(Session.objects.filter(id__in=ids, root_id__in=old.filter(id__in=roots).values("id")))
            # A fork's steps say how much of its cost it only copied.
            kept = Q(kind="title") | Q(kind="step", session_id__in=[s.id for s in still if s.copied_cost])
            entries += Entry.objects.filter(session__in=still).exclude(kept).delete()[0]
            for session in still:
                session.pruned, session.behind, session.recent = True, False, []
                batch.save(session)
            sessions += len(still)
    return sessions, entries
