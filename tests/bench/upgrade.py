"""How long the first start takes on a database of version 0.1.0 with a long history."""

import sqlite3
import subprocess
import time
from contextlib import closing

import psycopg

from tests.bench.report import Figure, Goal
from tests.bench.stored import ENTRIES, PROJECTS, WORDS
from tests.released.install import install_released
from tests.rig.services import Postgres
from tests.rig.site import Site

ROWS = {"upgrade": Goal(at_most=60)}
SESSIONS = 100_000
TREE_SIZE = 5


def run(rows, options):
    if options.only == "peer":
        return
    yield Figure("upgrade", "SQLite, s", seconds_to_upgrade(None), goal=ROWS["upgrade"])
    with Postgres() as server:
        yield Figure("upgrade", "PostgreSQL, s", seconds_to_upgrade(server), goal=ROWS["upgrade"])


def seconds_to_upgrade(postgres):
    with closing(Site(postgres=postgres)) as site:
        install_released(site)
        (fill_postgres if postgres else fill_sqlite)(site)
        start = time.perf_counter()
        subprocess.run([*site.program, "token"], cwd=site.home, env=site.env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def fill_sqlite(site):
    with closing(sqlite3.connect(site.data / "sessionsite.sqlite3")) as database, database:
        database.create_function("spaced", 1, str)  # the search index's triggers call it, and it leaves ASCII as it is
        database.execute("PRAGMA cache_size = -500000")
        multiply(database, json_object="json_object")


def fill_postgres(site):
    with psycopg.connect(site.env["SESSIONSITE_DATABASE_URL"], autocommit=True) as database:
        # Building an index afterwards is much quicker than adding to it row by row.
        search_indexes = "SELECT indexname, indexdef FROM pg_indexes WHERE indexdef LIKE '% USING gin %'"
        definitions = dict(database.execute(search_indexes).fetchall())
        database.execute(f"DROP INDEX {', '.join(definitions)}")
        multiply(database, json_object="jsonb_build_object")
        for definition in definitions.values():
            database.execute(definition)
        database.execute("VACUUM ANALYZE")


def multiply(database, json_object):
    """Adds finished trees. Each session has a title, a decision and a transcript, and each root binds its children."""
    database.execute(numbers_table("sessions", SESSIONS))
    database.execute(numbers_table("places", ENTRIES))
    session = "'ses_copy' || s.n"
    root = f"'ses_copy' || (s.n - s.n % {TREE_SIZE})"
    is_root = f"s.n % {TREE_SIZE} = 0"
    project = f"'/projects/' || (s.n / {TREE_SIZE} % {PROJECTS})"
    sentence = f"substr('{' '.join(WORDS)}', 1 + (s.n * 7 + p.n * 13) % 600, 100)"

    def copy(table, original, each, **changed):
        names = [column[0] for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
        values = {name: changed.get(name, f'original."{name}"') for name in names if name != "id" or "id" in changed}
        columns = ", ".join(f'"{name}"' for name in values)
        source = f"(SELECT * FROM {table} WHERE {original} LIMIT 1) original"
        added = database.execute(
            f"INSERT INTO {table} ({columns}) SELECT {', '.join(values.values())} FROM {source}, {each}"
        )
        assert added.rowcount >= SESSIONS

    copy(
        "inbox_session",
        "run = 'idle' AND known AND NOT active AND NOT deleted",
        "sessions s",
        id=session,
        root_id=root,
        parent_id=f"CASE WHEN {is_root} THEN '' ELSE {root} END",
        path=f"CASE WHEN {is_root} THEN '' ELSE {root} || '/' END",
        project=project,
        tree_updated_at="s.n",
    )
    copy(
        "inbox_inboxitem",
        "kind = 'permission' AND state = 'allowed'",
        "sessions s",
        id="'per_copy' || s.n",
        session_id=session,
        project=project,
        decided_at="s.n + 1",
    )
    copy("inbox_entry", "kind = 'title'", "sessions s", ref=f"{session} || '/title'", session_id=session)
    is_call = "p.n % 4 > 1"
    delegates = f"{is_root} AND p.n % 4 = 2 AND p.n / 4 + 1 < {TREE_SIZE}"
    copy(
        "inbox_entry",
        "kind = 'call' AND status = 'completed' AND diff = ''",
        "sessions s CROSS JOIN places p",
        ref=f"{session} || '/' || p.n",
        session_id=session,
        order="p.n",
        kind=f"CASE WHEN {is_call} THEN 'call' WHEN p.n % 4 = 1 THEN 'text' ELSE 'step' END",
        text=f"CASE WHEN p.n % 4 > 0 THEN {sentence} ELSE '' END",
        summary=f"CASE WHEN {is_call} THEN 'grep port file' || s.n ELSE '' END",
        input=f"CASE WHEN {is_call} THEN {json_object}('command', 'grep port file' || s.n) ELSE '{{}}' END",
        child_id=f"CASE WHEN {delegates} THEN 'ses_copy' || (s.n + p.n / 4 + 1) ELSE '' END",
    )


def numbers_table(name, count):
    numbers = f"WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n + 1 < {count})"
    return f"CREATE TEMPORARY TABLE {name} AS {numbers} SELECT n FROM up"
