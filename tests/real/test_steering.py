"""Stopping sessions and writing to them."""

import sqlite3
from contextlib import closing

import pytest

from tests.rig.model import script, together
from tests.rig.wait import until


def message_state(site, message):
    with closing(sqlite3.connect(site.data / "sessionsite.sqlite3")) as database:
        return database.execute("select state from inbox_message where id = ?", [message["id"]]).fetchone()[0]


@pytest.mark.parametrize("where", ["here", "in OpenCode"])
def test_a_stopped_tree_stays_stopped_until_a_person_writes_to_it(oc, site, where):
    background = oc.delegate(
        "Background", oc.delegate("Grandchild", oc.shell("touch a")), {"hold": "on"}, background=True
    )
    root = oc.start("Root", background, oc.delegate("Foreground", oc.shell("touch b")), {"hold": "woken"})
    items = site.wait_inbox(2)

    assert site.stop_session(root).status_code == 200
    site.wait_inbox(0)
    until(lambda: not oc.running() and [row["state"] for row in site.tree(root)] == ["stopped"] * 4)
    assert [site.item(item)["state"] for item in items] == ["expired"] * 2
    until(lambda: site.tool_calls(root)[-1]["status"] == "interrupted")

    oc.model.release("woken")
    steps = oc.delegate("Later", oc.shell("touch c")), {"say": "back at work"}
    if where == "here":
        assert site.send(root, script(*steps)).status_code == 200
    else:
        oc.prompt(root, *steps)
    assert site.decide(site.wait_inbox()[0], "allow").status_code == 200
    until(lambda: site.session(root)["last_words"] == "back at work")
    site.wait_state(root, "idle", field="tree_state")
    assert [(oc.directory / name).exists() for name in "abc"] == [False, False, True]


def test_stopping_one_child_leaves_its_sibling_and_parent_running(oc, site):
    root = oc.start("Root", together(oc.delegate("One", oc.shell("touch a")), oc.delegate("Two", oc.shell("touch b"))))
    site.wait_inbox(2)
    one, two = oc.find("One"), oc.find("Two")

    assert site.stop_session(one).status_code == 200
    site.wait_state(one, "stopped")
    [item] = site.wait_inbox()
    assert item["session_id"] == two
    assert oc.running() == {root, two}
    assert site.decide(item, "allow").status_code == 200
    site.wait_state(root, "idle", field="tree_state")
    assert [(oc.directory / name).exists() for name in "ab"] == [False, True]
    assert [call["status"] for call in site.tool_calls(root)] == ["interrupted", "completed"]


@pytest.mark.sqlite
def test_a_message_keeps_the_agent_and_model_and_is_seen_at_the_next_step(oc, site):
    root = oc.start("Root", {"hold": "first"}, agent="plan", model={"providerID": "rig", "id": "second"})
    until(lambda: oc.model.holding("first"))
    site.wait_state(root, "working")
    assert site.send(root, " \n").status_code == 422

    message = site.send(root, "Mind the café’s rounding").json()
    until(lambda: message_state(site, message) == "delivered")
    oc.model.release("first")
    until(lambda: message_state(site, message) == "seen")
    until(lambda: oc.model.shown(root).count("Mind the café’s rounding") == 1)
    assert [request["model"] for request in oc.model.requests(root)] == ["second", "second"]
    found = site.wait_state(root, "idle")
    assert (found["agent"], found["model"], oc.session(root)["agent"]) == ("plan", "rig/second", "plan")
