"""Damage that a query meets before the periodic check does."""

import sqlite3
from contextlib import closing
from unittest.mock import Mock

import pytest
from django.db import DatabaseError

from inbox.accounts import access
from inbox.queries import trees
from inbox.store import health
from inbox.workers import supervisor


@pytest.fixture
def damage(tmp_path):
    """SQLite's own error, as Django wraps it."""
    file = tmp_path / "damaged"
    file.write_bytes(b"?" * 4096)
    with closing(sqlite3.connect(file)) as database, pytest.raises(sqlite3.DatabaseError) as raised:
        database.execute("SELECT * FROM sqlite_master")
    error = DatabaseError(*raised.value.args)
    error.__cause__ = raised.value
    yield error
    health.problems.clear()


@pytest.mark.parametrize(("module", "query"), [(access, "find"), (trees, "roots")])
def test_a_request_that_meets_damage_names_it_and_so_does_healthz(sessionsite, monkeypatch, damage, module, query):
    api = sessionsite.api
    monkeypatch.setattr(module, query, Mock(side_effect=damage))
    refused = api.get("/api/trees")
    assert (refused.status_code, refused.json()) == (503, {"detail": health.DAMAGED})
    assert api.get("/healthz").json() == {"ok": False, "problems": [health.DAMAGED]}


def test_a_worker_that_meets_damage_names_it(damage):
    supervisor.report_crash("worker", ExceptionGroup("", [damage]))
    assert list(health.problems.values()) == [health.DAMAGED]
