"""Trees, bindings and costs, as real servers make them."""

import pytest

from tests.contract.drivers.base import TURN_COST
from tests.contract.test_trees import bindings
from tests.rig.model import together
from tests.rig.wait import until


def test_a_binding_outlives_a_crash_of_both_sides(oc, site):
    root = oc.start("Root", oc.delegate("Child", oc.shell("touch never")))
    child = oc.find("Child")
    [item] = site.wait_inbox()
    until(lambda: bindings(site, root) == [("running", child)])

    oc.kill()
    site.wait_state(root, "unknown")
    site.restart()
    assert bindings(site, root) == [("running", child)]
    refused = site.decide(item, "allow")
    assert (refused.status_code, site.item(item)["state"]) == (502, "pending")
    assert refused.json()["detail"].startswith("Nothing was sent.")

    oc.boot()
    site.wait_state(root, "stopped", field="tree_state")
    until(lambda: bindings(site, root) == [("interrupted", child)])
    until(lambda: site.item(item)["state"] == "expired")


def test_a_fork_is_a_root_with_only_its_own_cost(oc, site):
    root = oc.start("Root", oc.delegate("Child"))
    oc.finish(root)
    fork = oc.fork(root)
    oc.prompt(fork, {"say": "forked"})
    until(lambda: site.session(fork)["last_words"] == "forked")
    site.wait_state(fork, "idle")

    for wipe in (False, True):
        if wipe:
            site.restart(wipe=True)
        costs = pytest.approx({root: 3 * TURN_COST, fork: TURN_COST})
        until(lambda costs=costs: {row["id"]: row["tree_cost"] for row in site.trees()} == costs)
        assert [row["id"] for row in site.tree(fork)] == [fork]
        assert bindings(site, fork) == [("completed", None)]
        assert bindings(site, root) == [("completed", oc.find("Child"))]


def test_deleting_a_session_expires_its_requests_and_keeps_its_decisions(oc, site):
    root = oc.start("Root", oc.delegate("Child", together(oc.shell("touch a"), oc.shell("touch b"))))
    decided, left = site.wait_inbox(2)
    assert site.decide(decided, "allow").status_code == 200
    message = site.send(root, "Unread").json()

    oc.delete(root)
    until(lambda: site.trees() == [])
    site.wait_inbox(0)
    assert [site.item(item)["state"] for item in (decided, left)] == ["allowed", "expired"]
    assert site.decide(left, "allow").status_code == 409
    assert site.api.get(f"/api/sessions/{left['session_id']}/tool-calls").status_code == 404
    assert site.send(message["session_id"], "Hello?").status_code == 404


def test_a_run_that_crashed_before_we_ever_saw_it_is_not_shown_as_running(oc, new_site):
    session = oc.start("Work", oc.shell("touch x"))
    oc.wait_pending()
    oc.kill()
    oc.boot()
    site = new_site(oc)
    site.wait_state(session, "stopped")
    assert until(lambda: site.tool_calls(session))[0]["status"] == "interrupted"
