"""The first start of a new version says what it does, copies no large table, and can be killed."""

import ast
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inbox import migrations
from tests.released.install import install_released
from tests.rig.site import Site

LARGE_TABLES = ("inbox_entry", "inbox_session", "inbox_inboxitem")
# The defaults of fields, which Django stores by name, and the migrations' own operations.
MAY_BE_IMPORTED = {"inbox.clock", "inbox.sources.ids", "inbox.migrations._operations"}
DIE_ONCE_MIGRATED = """
import os
from django.db.migrations.recorder import MigrationRecorder
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = lambda *args: os._exit(9) if args[-1] == "0005_submission" else record(*args)
"""
DIE_BEFORE_THE_SEARCH_INDEX = """
import os
from inbox.queries import fulltext
fulltext.install = lambda *args, **options: os._exit(9)
"""


def first_pages(site):
    """A table that is copied begins on a new page of the file."""
    with closing(sqlite3.connect(site.data / "sessionsite.sqlite3")) as database:
        return database.execute(f"SELECT name, rootpage FROM sqlite_master WHERE name IN {LARGE_TABLES}").fetchall()


@pytest.mark.real
def test_an_upgrade_names_its_steps_and_copies_no_large_table():
    with closing(Site(fork=True)) as site:
        install_released(site)
        before = first_pages(site)
        result = site.attempt("token")
        assert first_pages(site) == before
        assert site.attempt("token").stderr == ""

    assert re.fullmatch(r"ss_\S+\n", result.stdout)
    first, *steps, last = result.stderr.splitlines()
    assert first.startswith("Upgrading the database.")
    assert [step.partition(":")[0] for step in steps] == [f"  Step {n + 1} of {len(steps)}" for n in range(len(steps))]
    assert last == "The database is up to date."


@pytest.mark.real
def test_a_new_folder_is_made_in_silence():
    with closing(Site(fork=True)) as site:
        result = site.attempt("token")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.real
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_upgrade_that_is_killed_carries_on_at_the_next_start(request, database):
    postgres = request.getfixturevalue("shared_postgres") if database == "postgresql" else None
    with closing(Site(postgres=postgres, fork=True)) as site:
        install_released(site)
        command = site.program
        for death in (DIE_ONCE_MIGRATED, DIE_BEFORE_THE_SEARCH_INDEX):
            site.program = [sys.executable, "-c", f"{death}import sessionsite.__main__"]
            assert site.attempt("token").returncode == 9
        site.program = command
        result = site.attempt("token")
    assert result.returncode == 0, result.stderr
    assert "Updating the search index" in result.stderr


def test_no_migration_imports_code_that_may_change():
    imported = set()
    for file in Path(migrations.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert {name for name in imported if name.startswith(("inbox", "sessionsite"))} == MAY_BE_IMPORTED
