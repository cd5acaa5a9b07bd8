"""Worktrees and their branches, and changing a session's agent and model."""

import json
import os
import subprocess

from playwright.sync_api import expect

from inbox import sources
from tests.rig.marks import on_version_2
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


@on_version_2
def test_a_chosen_agent_outlasts_a_reload_and_the_tree_downloads(oc, site, browser):
    root = oc.create("The plan", agent="plan")
    until(site.trees)
    page = browser.open(site, f"/sessions/{root}/")
    message, agent = page.get_by_label("Message to"), page.get_by_label("Agent", exact=True)
    message.fill(script({"say": "Built"}))
    page.get_by_role("button", name="Agent, model").click()
    agent.select_option("build")

    page.reload()
    expect(agent).to_have_value("build")
    message.press("Control+Enter")
    expect(page.get_by_text("Built", exact=True)).to_be_visible()
    expect(agent).to_have_value("")
    assert oc.session(root)["agent"] == "build"

    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export tree as Markdown").click()
    assert download.value.suggested_filename == "the-plan.md"
    assert "> Built" in download.value.path().read_text()
