"""Trees, bindings and costs."""

import pytest

from tests.contract.drivers.base import TURN_COST
from tests.rig.wait import until


def bindings(site, session):
    return [(call["status"], call["child_id"]) for call in site.tool_calls(session)]


def test_a_failed_child_fails_alone_and_is_continued_and_a_deep_tree_adds_up_its_cost(agent, site):
    root = agent.start("Root", agent.delegate("Child", {"fail": 400}), {"say": "root words"})
    child = agent.find("Child")
    assert "scripted failure" in site.wait_state(child, "failed")["detail"]
    agent.finish(root)
    site.wait_state(root, "idle", field="tree_state")
    assert site.session(root)["detail"] == ""

    steps = agent.delegate("Grandchild"), {"say": "child words", "pause": "child"}
    agent.prompt(root, agent.delegate("Child", *steps, child=child), {"hold": "root"})
    until(lambda: bindings(site, root) == [("failed", child), ("running", child)])
    until(lambda: site.session(child)["last_words"] == "child words")
    assert site.session(child)["state"] == "working"
    agent.release("child")
    until(lambda: bindings(site, root) == [("failed", child), ("completed", child)])
    assert site.session(root)["last_words"] == "root words"

    grandchild = agent.find("Grandchild")
    assert bindings(site, child) == [("completed", grandchild)]
    parents = [(row["id"], row["parent_id"]) for row in site.tree(child)]
    assert parents == [(root, None), (child, root), (grandchild, child)]

    agent.release("root")
    site.wait_state(root, "idle", field="tree_state")
    until(lambda: [row["cost"] / TURN_COST for row in site.tree(root)] == pytest.approx([4, 2, 1]))
    assert [row["tree_cost"] / TURN_COST for row in site.tree(root)] == pytest.approx([7, 3, 1])
