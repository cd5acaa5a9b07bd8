"""Version 0.1.0 stored several facts in one column of a message, and each reaches its own."""

import sqlite3
from contextlib import closing

from tests.released.install import install_released
from tests.rig.site import Site

# Each as what 0.1.0 stored, and what must then be found.
CASES = [
    ({"kind": "answer", "subject": "Why?"}, {"question": "Why?", "child_title": ""}),
    ({"kind": "result", "subject": "failed"}, {"outcome": "failed", "child_title": ""}),
    (
        {"kind": "spawn", "subject": "Count", "woken": 1},
        {"child_title": "Count", "caller_waits": 1, "wake_attempted": 0},
    ),
    ({"kind": "prompt", "woken": 1}, {"caller_waits": 0, "wake_attempted": 1}),
    ({"state": "delivered", "delivered_at": 1, "created_at": 7}, {"wake_requested": 1, "delivered_at": 7}),
]


def connect(site):
    return closing(sqlite3.connect(site.data / "sessionsite.sqlite3", isolation_level=None))


def test_each_fact_gets_its_own_column():
    with closing(Site(fork=True)) as site:
        install_released(site)
        with connect(site) as database:
            ids = [id for (id,) in database.execute("SELECT id FROM inbox_message LIMIT ?", [len(CASES)])]
            for id, (stored, _) in zip(ids, CASES, strict=True):
                columns = ", ".join(f"{name} = ?" for name in stored)
                database.execute(f"UPDATE inbox_message SET {columns} WHERE id = ?", [*stored.values(), id])
        site.run("token")
        with connect(site) as database:
            for id, (_, expected) in zip(ids, CASES, strict=True):
                found = database.execute(f"SELECT {', '.join(expected)} FROM inbox_message WHERE id = ?", [id])
                assert found.fetchone() == tuple(expected.values())
