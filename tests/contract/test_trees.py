"""Trees, bindings and costs."""

import pytest

from tests.rig.wait import until


def bindings(site, session):
    return [(call["status"], call["child_id"]) for call in site.tool_calls(session)]


def turns_paid_for(agent, root, field):
    return [row[field] / agent.turn_cost for row in agent.site.tree(root)]


def test_a_failed_child_fails_alone_and_is_continued_and_a_deep_tree_adds_up_its_cost(agent, site):
    root = agent.start("Root", agent.delegate("Child", {"fail": 400}), {"say": "root words"})
    child = agent.find("Child")
    assert "scripted failure" in site.wait_state(child, "failed")["detail"]
    agent.finish(root)
    site.wait_state(root, "idle", field="tree_state")
    assert site.session(root)["detail"] == ""

    meanwhile, root_turns = ("completed", 5) if agent.continues_in_background else ("running", 4)
    steps = agent.delegate("Grandchild"), {"say": "child words", "pause": "child"}
    agent.prompt(root, agent.delegate("Child", *steps, child=child), {"hold": "root"})
    until(lambda: bindings(site, root) == [("failed", child), (meanwhile, child)])
    until(lambda: site.session(child)["last_words"] == "child words")
    assert site.session(child)["state"] == "working"
    agent.release("child")
    until(lambda: bindings(site, root) == [("failed", child), ("completed", child)])
    assert site.session(root)["last_words"] == "root words"

    grandchild = agent.find("Grandchild")
    assert bindings(site, child) == [("completed", grandchild)]
    parents = [(row["id"], row["parent_id"]) for row in site.tree(child)]
    assert parents == [(root, None), (child, root), (grandchild, child)]

    site.wait_state(child, "idle")
    agent.release("root")
    site.wait_state(root, "idle", field="tree_state")
    until(lambda: turns_paid_for(agent, root, agent.cost_field) == pytest.approx([root_turns, 2, 1]))
    assert turns_paid_for(agent, root, f"tree_{agent.cost_field}") == pytest.approx([root_turns + 3, 3, 1])
