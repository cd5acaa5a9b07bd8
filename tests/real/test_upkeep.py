"""Outages, size limits and the upkeep commands, on a SQLite site that really serves."""

import resource
import sqlite3
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from inbox import limits
from tests.rig.ports import free_port
from tests.rig.wait import until

SQLITE = {"SESSIONSITE_DATABASE_URL": "", "SESSIONSITE_REDIS_URL": ""}
# The real command, whose follower drops what it has read and crashes while a file called `crash` exists.
CRASHING = """
import os, runpy
from inbox.server import serving

def run(*args, run=serving.run):
    from inbox.sync.sink import DatabaseSink

    def apply(*args, apply=DatabaseSink.apply):
        assert not os.path.exists("crash")
        return apply(*args)

    DatabaseSink.apply = apply
    run(*args)

serving.run = run
runpy.run_module("sessionsite", run_name="__main__")
"""


@contextmanager
def locked(site):
    with closing(sqlite3.connect(site.data / "sessionsite.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(site):
    """The limit leaves room for the log, but not for one page of the database."""
    before = resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (4096, before[1]))
    yield
    resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, before)


@contextmanager
def crashed(site):
    (site.home / "crash").touch()
    yield
    (site.home / "crash").unlink()
    assert "AssertionError" in site.log
    (site.home / "site.log").write_text("")


def refusal(site, *args):
    result = site.attempt(*args)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result
    return result.stderr


@pytest.mark.parametrize("outage", [locked, full, crashed])
def test_an_outage_shows_everywhere_and_heals_with_nothing_lost(oc2, new_site, browser, outage):
    if outage is full and not hasattr(resource, "prlimit"):
        pytest.skip("Only Linux can limit another process's files.")
    site = new_site(oc2, env=SQLITE, program=[sys.executable, "-c", CRASHING])
    roots = [oc2.start("Before", oc2.shell("touch before"))]
    [before] = site.wait_inbox(1)
    page = browser.open(site)
    cards, trouble = page.locator("[data-item]"), page.locator(".trouble")
    expect(cards).to_have_count(1)

    with outage(site):
        roots.append(oc2.start("During", oc2.shell("touch during")))
        oc2.wait_pending(2)
        expect(trouble).to_contain_text(outage.__name__)
        health = site.api.get("/healthz")
        assert (health.status_code, outage.__name__ in health.text) == (503, True)
        if outage is not crashed:
            refused = site.decide(before, "allow")
            assert (refused.status_code, outage.__name__ in refused.text) == (503, True)
            assert not (oc2.directory / "before").exists()

    expect(trouble).to_have_text("")
    assert site.get("/healthz") == {"ok": True, "problems": []}
    expect(cards).to_have_count(2)
    for item in site.wait_inbox(2):
        assert site.decide(item, "allow").status_code == 200
    for root in roots:
        oc2.finish(root)
    assert (oc2.directory / "before").exists() and (oc2.directory / "during").exists()


def test_a_backup_taken_while_serving_mends_a_damaged_database(oc2, new_site):
    site = new_site(oc2, env=SQLITE)
    root = oc2.start("Kept", oc2.shell("touch kept"))
    [item] = site.wait_inbox(1)
    assert "Another Sessionsite" in refusal(site, "serve", "--no-browser", "--port", free_port(), "--opencode", oc2.url)
    assert f"answers at {oc2.url}" in site.run("doctor")

    backup = site.home / site.run("backup")
    assert backup.stat().st_mode & 0o077 == 0
    assert "exists" in refusal(site, "backup", backup)
    assert "stop it" in refusal(site, "restore", backup)
    assert site.stop() == 0

    database = site.data / "sessionsite.sqlite3"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(number,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'inbox_server'")
    with database.open("r+b") as file:
        file.seek((number - 1) * 4096)
        file.write(b"?" * 4096)
    doctor = site.attempt("doctor")
    assert (doctor.returncode, len(doctor.stderr.splitlines())) == (1, 1), doctor
    assert "FAULT The database is damaged" in doctor.stdout and "FAULT The site does not answer" in doctor.stdout

    assert "that `sessionsite backup` made" in refusal(site, "restore", site.home / "site.log")
    site.run("restore", backup)
    assert list(site.data.glob("*.replaced-*"))
    site.start()
    assert [found["id"] for found in site.wait_inbox(1)] == [item["id"]]
    assert site.decide(item, "allow").status_code == 200
    oc2.finish(root)
    until(lambda: site.session(root)["tree_state"] == "idle")
    assert site.run("prune", "--days", 0).startswith("Pruned 1 transcript,")
    assert site.item(item)["state"] == "allowed"
    # OpenCode still has the transcript, so asking for it brings it back.
    assert [call["input"] for call in site.tool_calls(root)] == [{"command": "touch kept"}]


def test_a_folder_with_no_database_is_not_backed_up_as_an_empty_one(new_site):
    assert "holds no database" in refusal(new_site(start=False, env=SQLITE), "backup")


def test_a_body_over_the_limit_is_refused_however_it_is_sent(new_site):
    site = new_site()
    body = b'{"events": []}'.ljust(limits.BODY_BYTES)
    with site.client(site.run("token", "--role", "agent", "--project", "shop")) as agent:
        for send in (bytes, lambda content: iter([content[:9], content[9:]])):
            for path in ("/api/agent/events", "/sign-in/", "/mcp"):
                refused = agent.post(path, content=send(body + b" "))
                assert (refused.status_code, refused.json()) == (413, {"detail": "A request holds at most 8 MB."})
            assert agent.post("/api/agent/events", content=send(body)).status_code == 200

    unfinished = {"Content-Length": str(2**40)}, {"Transfer-Encoding": "chunked"}
    for headers in unfinished:
        with closing(HTTPConnection("127.0.0.1", site.port, timeout=20)) as connection:
            connection.request("POST", "/sign-in/", b"%x\r\n%s  " % (2**30, body), headers)
            assert connection.getresponse().status == 413
