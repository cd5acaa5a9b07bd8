from tests.rig.model import call, script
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
