from tests.rig.model import call, script, together
from tests.rig.wait import until


def test_a_spawned_child_knows_its_id_and_its_result_wakes_its_parent_once(oc, talking):
    prompt = script({"hold": "child", "say": "forty-two"}, label="## Reporting Back: use id `current`.")
    root = oc.start("Root", call("site_spawn", title="Counter", prompt=prompt))
    item = talking.wait_inbox()[0]
    oc.finish(root)
    assert (item["kind"], oc.children(root)) == ("spawn", [])

    assert talking.decide(item, "allow").json()["state"] == "allowed"
    child = oc.find("Counter")
    shown = str(until(lambda: oc.model.requests(child))[0]["messages"][-1])
    assert shown.count("Reporting Back") == 1
    assert f"Your session id is {child}" in shown

    steps = len(oc.model.requests(root))
    oc.model.release("child")
    until(lambda: 'outcome="finished">\nforty-two' in oc.model.shown(root))
    talking.wait_state(root, "idle", field="tree_state")
    assert len(oc.model.requests(root)) == steps + 1
    assert f"Its session id is {child}" in oc.model.shown(root)


def spawn(title, *steps):
    return call("site_spawn", title=title, prompt=script(*steps))


def test_ten_siblings_that_call_at_once_with_equal_arguments_are_each_known_as_itself(oc, talking):
    report = call("site_send_message_to_parent", message="Halfway", child_session_id="current")
    steps = [{"hold": "siblings"} | together(call("site_get_current_session_id"), report)]
    root = oc.start("Root", together(*(oc.delegate(f"Child {n}", *steps) for n in range(10))))
    until(lambda: oc.model.holding("siblings") == 10, 60)
    oc.model.release("siblings")

    until(lambda: oc.model.shown(root).count('kind="report"') == 10, 60)
    for child in oc.children(root):
        assert f"Your session id is {child}. Your parent's is {root}." in oc.model.shown(child)
        assert "Your parent is blocked on you" in oc.model.shown(child)
        assert oc.model.shown(root).count(f'kind="report" from="{child}"') == 1


def test_a_failure_wakes_the_parent_once_and_send_continues_the_child(oc, talking):
    talking.allow(oc.directory, "spawn")
    root = oc.start("Root", spawn("Fragile", {"hold": "child", "fail": 400}))
    child = oc.find("Fragile")
    oc.finish(root)
    assert f"Started session {child}." in oc.model.shown(root)

    steps = len(oc.model.requests(root))
    oc.model.release("child")
    until(lambda: 'outcome="failed"' in oc.model.shown(root))
    oc.finish(root)
    assert "scripted failure" in oc.model.shown(root)
    assert len(oc.model.requests(root)) == steps + 1

    oc.prompt(root, call("site_send", session=child, message=script({"say": "mended"})))
    until(lambda: 'outcome="finished">\nmended' in oc.model.shown(root))
    oc.finish(root)
    assert oc.model.shown(root).count('kind="result"') == 2
    assert oc.children(root) == [child]


def test_a_child_is_as_restricted_as_its_parent(oc, talking):
    talking.allow(oc.directory, "spawn")

    def child_of(title, **fields):
        root = oc.start(title, spawn("Writer", oc.write(oc.directory / title, "x")), **fields)
        until(lambda: 'kind="result"' in oc.model.shown(root))
        [child] = oc.children(root)
        assert oc.model.tools(child) == oc.model.tools(root)
        return child

    assert oc.session(child_of("Planner", agent="plan"))["agent"] == "plan"
    # On 1.x the rig's own rule for edits outranks the plan agent's.
    assert oc.major == 1 or not (oc.directory / "Planner").exists()

    child = child_of("Ruled", model={"providerID": "rig", "id": "second"}, **oc.denying("edit"))
    assert not (oc.directory / "Ruled").exists()
    assert oc.model.requests(child)[-1]["model"] == "second"


def test_opencodes_own_rules_deny_spawning_and_any_one_tool(oc, talking):
    talking.allow(oc.directory, "spawn", "ask")
    alone = oc.start("Alone", spawn("Helper"), **oc.denying("subagent"))
    oc.finish(alone)
    assert "Your permissions do not let you start subagents." in oc.model.shown(alone)
    assert oc.children(alone) == []

    mute = oc.start("Mute", call("site_ask", session="Alone", question="Which port?"), **oc.denying("site_ask"))
    oc.finish(mute)
    assert oc.model.tools(mute) & {"site_ask", "site_send"} == {"site_send"}
    assert "is for session" not in oc.model.shown(mute)
    assert "Which port?" not in oc.model.shown(alone)
