"""Restoring a backup, and meeting a database that is damaged or too new."""

import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

pytestmark = pytest.mark.both_databases

OLD, NEW = "the old long password", "the new long password"
FROM_THE_FUTURE = "INSERT INTO django_migrations (app, name, applied) VALUES ('inbox', '9999_later', '2099-01-01')"


def set_password(site, name, password, *flags):
    command = [*site.program, "user", name, *flags]
    subprocess.run(command, env=site.env, cwd=site.home, input=password, text=True, check=True, capture_output=True)


def signs_in(site, name, password):
    with site.client() as client:
        return client.post("/sign-in/", data={"name": name, "password": password}).status_code == 302


def works(site, token):
    with site.client(token) as client:
        return client.get("/api/trees").status_code == 200


def execute(site, statement):
    if site.postgres:
        database = psycopg.connect(site.env["SESSIONSITE_DATABASE_URL"], autocommit=True)
    else:
        database = sqlite3.connect(site.data / "sessionsite.sqlite3", isolation_level=None)
    with closing(database):
        database.execute(statement)


def zero_first_page(site, table):
    file = site.data / "sessionsite.sqlite3"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(number,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with file.open("r+b") as opened:
        opened.seek((number - 1) * 4096)
        opened.write(bytes(4096))


def refusal(site, *args):
    result = site.attempt(*args)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result
    return result.stderr


def test_access_that_was_taken_away_stays_away_through_any_restore(new_site):
    site = new_site()
    earlier = site.run("backup", "earlier")
    for name in ("demoted", "removed"):
        set_password(site, name, OLD, "--role", "operator")
    kept, revoked, link = site.run("token"), site.run("token", "--user", "removed"), site.link()
    later = site.run("backup", "later")

    site.run("user", "removed", "--remove")
    site.run("user", "demoted", "--role", "viewer")
    set_password(site, "demoted", NEW)
    with site.client() as client:
        assert client.get(link).status_code == 302
    site.stop()
    # The earlier one holds none of these credentials, and must not make the site forget that they were revoked.
    site.run("restore", earlier)
    site.run("restore", later)

    assert site.run("user").splitlines() == ["demoted\tviewer", "owner\toperator"]
    site.start()
    assert (works(site, kept), works(site, revoked)) == (True, False)
    assert (signs_in(site, "demoted", NEW), signs_in(site, "demoted", OLD)) == (True, False)
    with site.client(kept) as client:
        assert client.get(link).status_code == 401
        assert client.get("/history/").status_code == 200


def test_a_newer_format_is_neither_opened_nor_restored_but_can_be_replaced(new_site):
    site = new_site(start=False)
    token = site.run("token")
    current = site.run("backup", "current")
    execute(site, FROM_THE_FUTURE)
    execute(site, "CREATE TABLE inbox_later (server_id bigint REFERENCES inbox_server (id))")
    newer = site.run("backup", "newer")

    assert "newer version" in refusal(site, "doctor")
    assert "newer version" in refusal(site, "serve", "--no-browser", "--port", site.port)
    site.run("restore", current)
    assert "newer version" in refusal(site, "restore", newer)
    assert "that `sessionsite backup` made" in refusal(site, "restore", site.home / "site.log")

    execute(site, "CREATE TABLE inbox_later (id bigint)")  # as the next upgrade would
    site.start()
    assert works(site, token)


@pytest.mark.sqlite
def test_a_damaged_page_is_named_and_if_it_held_revocations_a_restore_ends_all_access(new_site):
    site = new_site(start=False)
    set_password(site, "ada", OLD)
    token = site.run("token")
    backup = site.run("backup")
    zero_first_page(site, "item_outcome")  # which nothing reads here

    site.start(healthy=False)
    with site.client(token) as client:
        assert "database is damaged" in client.get("/healthz").text
        assert "database is damaged" in client.get("/").text
    site.stop()

    zero_first_page(site, "inbox_token")
    assert "database is damaged" in refusal(site, "token")
    assert "every sign-in, token and password" in site.run("restore", backup)
    site.start()
    assert (works(site, token), signs_in(site, "ada", OLD)) == (False, False)
    assert works(site, site.run("token"))
