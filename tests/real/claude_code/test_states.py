"""Each way in which a session ends, goes on or is copied leaves the true state, with nothing counted twice."""

import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.rig.claude.terminal import ESCAPE
from tests.rig.model import script
from tests.rig.wait import until


def said(site, session):
    entries = site.get(f"/api/sessions/{session}/entries", limit=1000)["items"]
    return [entry["text"] for entry in entries if entry["kind"] == "text"]


def replies(site, session):
    tokens = site.session(session)["tokens"]
    assert tokens["input"] == 10 * tokens["output"]
    return tokens["output"] / 100


def newest(site, *known):
    [found] = until(lambda: [tree["id"] for tree in site.trees() if tree["id"] not in known])
    return found


def test_escape_compact_clear_resume_fork_and_a_kill(claude, reading_site):
    site = reading_site
    terminal = claude.start("Root", {"think": "Hm", "say": "One"} | claude.shell("echo 1"), {"hold": "never"})
    root = terminal.id
    until(lambda: claude.model.holding("never"))
    site.wait_state(root, "working")
    terminal.press(ESCAPE)
    site.wait_state(root, "stopped")

    terminal.submit(script({"say": "Two"}))
    until(lambda: said(site, root) == ["One", "Two"])
    site.wait_state(root, "idle")
    terminal.submit("/compact")
    until(lambda: any(line.get("isCompactSummary") for line in claude.lines(root)))
    until(lambda: claude.status(terminal) == "idle")
    terminal.submit("/clear")
    until(lambda: "not open in a terminal" in site.api.get(f"/sessions/{root}/").text)
    assert [(tree["id"], tree["state"]) for tree in site.trees()] == [(root, "idle")]

    terminal.submit(script({"say": "Afresh", "pause": "never"}, label="Cleared"))
    cleared = newest(site, root)
    site.wait_state(cleared, "working")
    terminal.kill()
    assert site.wait_state(cleared, "stopped")["detail"] == "Claude Code was closed"

    claude.open(script({"say": "Three"}), "--resume", root).wait("● Three")
    until(lambda: said(site, root) == ["One", "Two", "Three"])
    claude.open(script({"say": "Four"}), "--resume", root, "--fork-session").wait("● Four")
    fork = newest(site, root, cleared)
    until(lambda: said(site, fork)[-2:] == ["Three", "Four"])

    for wipe in (False, True):
        site.restart(wipe=wipe)
        until(lambda: [replies(site, each) for each in (root, fork)] == [3, 1])
        until(lambda: [site.session(each)["state"] for each in (root, cleared, fork)] == ["idle", "stopped", "idle"])
        assert said(site, root) == ["One", "Two", "Three"]


def test_an_unattended_run_ends_as_it_would_without_us_and_our_estimate_is_its_cost(claude, site):
    steps = claude.shell("touch a"), claude.delegate("Child", claude.shell("touch b")), {"say": "Gave up"}
    subprocess.run(["git", "init", "-qb", "vat", claude.directory], check=True, env=claude.env)
    result = claude.run(*steps)
    root = result["session_id"]

    assert result["result"] == "Gave up" and len(result["permission_denials"]) == 2
    [cost] = [line["totalCostUSD"] for line in claude.lines(root) if line["type"] == "cost-state"]
    until(lambda: site.session(root)["tree_estimated_cost"] == pytest.approx(cost, rel=0.01))
    until(lambda: [(row["state"], row["source"]) for row in site.tree(root)] == [("idle", "claude-code")] * 2)
    assert [replies(site, row["id"]) for row in site.tree(root)] == [3, 2]
    assert site.session(root)["branch"] == "vat"
    assert site.inbox() == site.inbox(state="denied") == []
    assert [hit["session"]["id"] for hit in site.get("/api/search", q='"Gave up"')["items"]][:1] == [root]


def test_stop_and_a_budget_end_a_running_command_too(claude, site):
    def commands():
        living = []
        for child in psutil.Process(terminal.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.name() == "tail" and child.status() != psutil.STATUS_ZOMBIE:
                    living.append(child)
        return living

    forever = claude.shell("tail -f /dev/null")
    terminal = claude.start("Root", forever, {"hold": "never"}, flags=["--allowedTools", "Bash"])
    until(commands)
    site.wait_state(terminal.id, "working")
    assert site.stop_session(terminal.id).status_code == 200
    until(lambda: not commands())
    site.wait_state(terminal.id, "stopped")

    assert site.api.put(f"/api/trees/{terminal.id}/budget", json={"amount": 0.02}).status_code == 200
    assert site.send(terminal.id, script(claude.shell("echo again") | {"sleep": 0.2}, {"again": 0})).status_code == 200
    [alert] = site.wait_inbox()
    assert "past its budget" in alert["summary"]
    site.wait_state(terminal.id, "stopped")
    until(lambda: claude.status(terminal) == "idle")
