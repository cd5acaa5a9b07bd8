"""Starting sessions, stopping them and writing to them."""

from tests.rig.model import script, together
from tests.rig.wait import until


def start_and_stop_a_tree(agent, site, name):
    grandchild = agent.delegate("Grandchild", agent.shell("touch a"))
    background = agent.delegate("Background", grandchild, {"hold": "on"}, background=True)
    root = agent.start(name, background, agent.delegate("Foreground", agent.shell("touch b")), {"hold": name})
    items = site.wait_inbox(2)

    assert site.stop_session(root).status_code == 200
    site.wait_inbox(0)
    until(lambda: not agent.running() and [row["state"] for row in site.tree(root)] == ["stopped"] * 4)
    assert [site.item(item)["state"] for item in items] == ["expired"] * 2
    until(lambda: site.tool_calls(root)[-1]["status"] == "interrupted")
    agent.release(name)
    return root


def later_steps(agent, file):
    return agent.delegate("Later", agent.shell(f"touch {file}")), {"say": "back at work"}


def expect_back_at_work(agent, site, root, file):
    assert site.decide(site.wait_inbox()[0], "allow").status_code == 200
    until(lambda: site.session(root)["last_words"] == "back at work")
    site.wait_state(root, "idle", field="tree_state")
    assert [(agent.directory / name).exists() for name in ("a", "b", file)] == [False, False, True]


def test_a_stopped_tree_stays_stopped_until_a_person_writes_to_it(agent, site):
    root = start_and_stop_a_tree(agent, site, "Written to here")
    assert site.send(root, script(*later_steps(agent, "c"))).status_code == 200
    expect_back_at_work(agent, site, root, "c")

    root = start_and_stop_a_tree(agent, site, "Written to there")
    agent.prompt(root, *later_steps(agent, "d"))
    if agent.own_prompt_lifts_stop:
        expect_back_at_work(agent, site, root, "d")
    else:
        assert [row["state"] for row in site.tree(root)] == ["stopped"] * 4


def test_stopping_one_child_leaves_its_sibling_and_parent_running(agent, site):
    children = agent.delegate("One", agent.shell("touch a")), agent.delegate("Two", agent.shell("touch b"))
    root = agent.start("Root", together(*children))
    site.wait_inbox(2)
    one, two = agent.find("One"), agent.find("Two")

    assert site.stop_session(one).status_code == 200
    site.wait_state(one, "stopped")
    [item] = site.wait_inbox()
    assert item["session_id"] == two
    until(lambda: agent.running() == {root, two})
    assert site.decide(item, "allow").status_code == 200
    site.wait_state(root, "idle", field="tree_state")
    assert [(agent.directory / name).exists() for name in "ab"] == [False, True]
    assert {call["child_id"]: call["status"] for call in site.tool_calls(root)} == {
        one: "interrupted",
        two: "completed",
    }

    started = site.api.post("/api/sessions", json={"project": str(agent.directory), "text": "Count the stock"})
    if agent.can_start_sessions:
        until(lambda: "Count the stock" in agent.shown(started.json()["id"]))
    else:
        assert started.status_code == 404 and "can start a session" in started.json()["detail"]


def test_nothing_is_lost_in_a_crash_of_the_site_and_a_message_is_read_once(agent, site):
    def message_states():
        return [message["state"] for message in site.get(f"/api/sessions/{root}/messages")["items"]]

    root = agent.start("Root", {"hold": "first"}, agent="plan", model="second")
    asker = agent.start("Asker", agent.shell("touch a"))
    speaker = agent.start("Speaker", {"hold": "outage", "say": "Said during the outage"})
    [item] = site.wait_inbox()
    until(lambda: agent.turns(root))
    site.wait_state(root, "working")
    assert site.send(root, " \n").status_code == 422
    assert site.send(root, "Mind the café’s rounding").status_code == 200
    until(lambda: message_states() == [agent.unread_state])

    site.kill()
    agent.release("outage")
    site.start()
    until(lambda: site.session(speaker)["last_words"] == "Said during the outage")
    until(lambda: site.decide(item, "allow").status_code == 200)
    agent.finish(asker)
    assert (agent.directory / "a").exists()

    agent.release("first")
    until(lambda: message_states() == ["seen"])
    until(lambda: agent.shown(root).count("Mind the café’s rounding") == 1)
    until(lambda: len(agent.turns(root)) > 1)
    found = site.wait_state(root, "idle")
    assert agent.turns(root) == ["second", "second"]
    assert (found["agent"], found["model"], agent.agent_of(root)) == (*agent.chosen_names, "plan")
