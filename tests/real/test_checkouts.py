"""Worktrees and their branches, and changing a session's agent and model."""

import json
import os
import subprocess

from inbox import sources
from tests.rig.model import script
from tests.rig.wait import until


def git(oc, folder, *words):
    environment = {"HOME": str(oc.home), "PATH": os.environ["PATH"]}
    subprocess.run(["git", "-C", folder, *words], check=True, env=environment, capture_output=True)


def test_worktrees_are_one_project_and_only_a_running_session_follows_a_switch(oc, site):
    def start(folder):
        return site.api.post("/api/sessions", json={"project": f"{folder}/", "text": script({"say": "Done"})})

    worktree = oc.directory.with_name("vat")
    refused = start(worktree)
    assert refused.status_code == 404
    assert f"{worktree} does not exist" in refused.json()["detail"]
    git(oc, oc.directory, "worktree", "add", "-b", "vat-rounding", worktree)

    old = oc.start("Old", {"say": "Done"})
    running = oc.start("Running", {"hold": "switch"})
    apart = start(worktree / "src").json()["id"]
    until(lambda: site.session(apart)["branch"] == "vat-rounding")
    site.wait_state(old, "idle")
    first = until(lambda: site.session(old)["branch"])
    assert {site.session(id)["project"] for id in (old, running, apart)} == {str(oc.directory)}
    assert [site.session(id)["checkout"] for id in (old, apart)] == [str(oc.directory), str(worktree)]

    git(oc, oc.directory, "switch", "-c", "later")
    until(lambda: site.session(running)["branch"] == "later")
    assert site.session(old)["branch"] == first


def test_go_ahead_leaves_plan_mode_once_and_later_messages_keep_the_choice(oc, site):
    def send(text, **choice):
        response = site.api.post(f"/api/sessions/{root}/messages", json={"text": text} | choice)
        return response.json()

    # The rig's own rules would give `plan` every tool.
    if oc.major == 1:
        shell, settings = "bash", {"agent": {"plan": {"permission": {"bash": "deny"}}}}
    else:
        rule = {"action": "shell", "resource": "*", "effect": "deny"}
        shell, settings = "shell", {"agents": {"plan": {"permissions": [rule]}}}
    (oc.directory / "opencode.json").write_text(json.dumps(settings))
    root = oc.start("Plan", {"say": "Shall I?"}, agent="plan")
    oc.finish(root)
    site.wait_state(root, "idle")
    assert shell not in oc.model.tools(root)
    assert "no such agent" in send("Go", agent="biuld")["detail"]

    sent = send(script(oc.shell("mkdir made"), {"say": "Made"}), agent="build", model="rig/second")
    until(lambda: site.session(root)["last_words"] == "Made")
    assert oc.model.requests(root)[-1]["model"] == "second"
    assert shell in oc.model.tools(root)
    assert (oc.directory / "made").is_dir()

    send("Back to planning", agent="plan")
    send(script({"say": "Planned"}))
    until(lambda: site.session(root)["last_words"] == "Planned")
    assert oc.model.requests(root)[-1]["model"] == "second"
    assert shell not in oc.model.tools(root)

    # As after a crash between the delivery and our note of it.
    source = sources.connect(oc.url, oc.password, sources.DEFAULT_USERNAME, f"opencode{oc.major}")
    source.deliver_with(sources.Ref(root, str(oc.directory)), sent["id"], sent["text"], "build", "rig/scripted")
    assert oc.session(root)["agent"] == site.session(root)["agent"] == "plan"
    assert oc.session(root)["model"]["id"] == "second"
