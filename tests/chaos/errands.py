"""What a person does besides deciding and writing. Each errand runs while calls fail, and checks its own outcome.

They use a project of their own, and repeat whatever Sessionsite says did not work, as a person would.
"""

import json
import uuid

from tests.rig.model import call, script, together
from tests.rig.wait import until

PATIENCE = 60


def wait(condition):
    return until(condition, PATIENCE)


def item_of(run, session):
    def ready():
        items = [item for item in run.site.inbox() if item["session_id"] == session]
        return next((item for item in items if {"allow", "answer"} & set(item["actions"])), None)

    return wait(ready)


def settle(run, item, action, outcome):
    def settled():
        found = run.site.item(item)
        if action in found["actions"]:
            run.site.decide(item, action)
        return found["state"] != "pending" and found

    found = wait(settled)
    assert (found["state"], found["decided_by"]) == (outcome, "owner"), found


def held(run, directory):
    """A session whose model waits. Its hold is released by its second value."""
    name = uuid.uuid4().hex
    session = run.oc.start("Held", {"hold": name}, directory=directory)
    wait(lambda: run.oc.model.holding(name))
    run.site.wait_state(session, "working", timeout=PATIENCE)
    return session, name


def start(run, directory):
    def started():
        response = run.site.api.post("/api/sessions", json={"project": str(directory), "text": "A first prompt."})
        assert response.status_code == 200, response.text
        return response.json()["id"]

    run.oc.create("Makes the project known", directory=directory)
    session = wait(started)
    run.oc.finish(session, PATIENCE)
    assert json.dumps(run.oc.messages(session)).count('"text": "A first prompt."') == 1


def stop(run, directory):
    session, _ = held(run, directory)
    run.site.stop_session(session)
    wait(lambda: not run.oc.is_running(session))
    run.site.wait_state(session, "stopped", timeout=PATIENCE)


def stop_tree(run, directory):
    """A background child's end wakes its parent, whose tools are blocked meanwhile, and must come back."""
    hold = uuid.uuid4().hex
    child = run.oc.delegate("Background", {"hold": hold}, background=True)
    if run.oc.major == 2:
        child = together(child, run.oc.shell("sleep 600", background=True))
    late = run.oc.write("after-stop.txt", "late")
    root = run.oc.start("Stopped tree", child, {"say": "Started."}, late, directory=directory)
    wait(lambda: run.oc.model.holding(hold) and run.site.session(root)["last_words"] == "Started.")
    run.site.wait_state(root, "idle", timeout=PATIENCE)
    run.site.stop_session(root)
    members = {root, *run.oc.children(root)}
    wait(lambda: not members & run.oc.running() and not run.oc.session(root).get("permissions"))
    assert not (directory / "after-stop.txt").exists()


def dismiss(run, directory):
    session = run.oc.start("Asks", run.oc.question("Which?", "this", "that"), directory=directory)
    settle(run, item_of(run, session), "dismiss", "dismissed")
    wait(lambda: not run.oc.is_running(session))


def grant(run, directory):
    """The second call runs only if the grant took effect."""
    command = run.oc.shell("touch granted")
    session = run.oc.start("Granted", command, command, directory=directory)
    settle(run, item_of(run, session), "allow_call", "allowed")
    run.oc.finish(session, PATIENCE)


def spawn(run, directory):
    def asked():
        if not run.oc.is_running(parent) and not any(item["session_id"] == parent for item in run.site.inbox()):
            run.oc.prompt(parent, call("site_spawn", title="Spawned", prompt=script({"say": "forty-two"})))
        return any(item["session_id"] == parent for item in run.site.inbox())

    if run.oc.major == 1:
        # It does not try again by itself, if it loaded the directory while Sessionsite was down.
        run.oc.api("POST", "/mcp/site/connect", directory=directory)
    run.oc.wait_tools(directory)
    parent = run.oc.create("Parent", directory=directory)
    until(asked, PATIENCE, interval=2)
    run.oc.finish(parent, PATIENCE)
    settle(run, item_of(run, parent), "allow", "allowed")
    wait(lambda: 'outcome="finished"' in run.oc.model.shown(parent))
    assert len(run.oc.children(parent)) == 1
    assert run.oc.model.shown(parent).count("Its session id is") == 1


def withdraw(run, directory):
    session, hold = held(run, directory)
    message = run.site.send(session, "Never mind this.").json()["id"]
    wait(lambda: run.site.get(f"/api/sessions/{session}/messages")["items"][0]["state"] == "delivered")
    wait(lambda: run.site.api.post(f"/messages/{message}/withdraw/").is_success)
    run.oc.model.release(hold)
    run.oc.finish(session, PATIENCE)
    assert "Never mind" not in json.dumps(run.oc.messages(session))


def revoke_always(run, directory):
    session = run.oc.start("Always", run.oc.shell("touch always"), directory=directory)
    settle(run, item_of(run, session), "always", "allowed")
    run.oc.finish(session, PATIENCE)
    project = run.oc.session(session)["projectID"]
    (rule,) = run.oc.api("GET", "/api/permission/saved", projectID=project)["data"]
    wait(lambda: rule["id"] in run.site.api.get("/rules/").text)
    wait(lambda: run.site.api.post("/servers/1/revoke/", data={"saved": rule["id"]}).is_success)
    assert not run.oc.api("GET", "/api/permission/saved", projectID=project)["data"]


def switch_tools(run, directory):
    """On the way, the tools' connection is spoilt, so that Sessionsite tries to connect them again."""

    def tried_to_connect():
        # Again if need be: a registration whose answer was lost is repeated, which mends the connection.
        if run.oc.has_tools(directory):
            run.oc.api("PUT", "/api/experimental/mcp/site", {"config": spoilt}, directory=directory)
        run.switch_tools("on")
        return run.proxy.count("mcp/site/connect") > connects

    connects = run.proxy.count("mcp/site/connect")
    spoilt = {"type": "remote", "url": f"{run.site.url}/nowhere", "oauth": False}
    wait(tried_to_connect)
    run.switch_tools("off")
    wait(lambda: not run.oc.api("GET", "/api/mcp", directory=directory)["data"])
    run.switch_tools("on")
    wait(lambda: run.oc.has_tools(directory))


def print_for_long(run, directory):
    """Sessionsite asks about a command's output before it would call its session stalled."""
    asked = run.proxy.count("GET /api/shell/.*/output")
    session = run.oc.start("Prints", run.oc.shell("while sleep 0.5; do echo more; done"), directory=directory)
    wait(lambda: run.proxy.count("GET /api/shell/.*/output") >= asked + 2)
    wait(lambda: not any(item["session_id"] == session for item in run.site.inbox()))


BOTH = [start, stop, dismiss, grant, spawn]
BY_VERSION = {1: BOTH, 2: [*BOTH, stop_tree, withdraw, revoke_always, switch_tools, print_for_long]}
