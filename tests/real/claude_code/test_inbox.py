"""Requests from real terminals, answered on one page."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.rig.claude.program import WITH_FOREGROUND
from tests.rig.model import call, together
from tests.rig.wait import until


def card(page, text):
    return page.locator("[data-item]").filter(has_text=text)


def allow(page, text):
    card(page, text).get_by_role("button", name="Allow", exact=True).click()


@pytest.mark.parametrize("mods", ["on", "off"])
def test_requests_at_three_depths_from_two_terminals_are_cleared_on_one_page(claude, site, page, mods):
    if mods == "off":
        claude.turn_mods_off()

    def start(name, **options):
        grandchild = claude.delegate(f"Grandchild {name}", claude.shell(f"touch {name}-2"))
        child = claude.delegate(f"Child {name}", together(grandchild, claude.shell(f"touch {name}-1")))
        return claude.start(f"Root {name}", together(child, claude.shell(f"touch {name}-0")), **options)

    background = start("back")
    foreground = start("front", env=WITH_FOREGROUND)
    expect(card(page, "touch back-2")).to_contain_text("shop › Root back › Child back › Grandchild back")
    site.wait_inbox(4)
    # A command waits for the foreground subagent that was called before it.
    for name in ("back-2", "front-2", "back-0", "front-1", "back-1", "front-0"):
        allow(page, f"touch {name}")
        until((claude.directory / name).exists)

    for terminal in (background, foreground):
        site.wait_state(terminal.id, "idle", field="tree_state")
        assert [row["parent_id"] for row in site.tree(terminal.id)][:2] == [None, terminal.id]
        assert "hook error" not in terminal.screen() and "failed" not in terminal.screen()
    expect(page.locator("[data-item] button:visible")).to_have_count(0)
    assert {(item["state"], item["decided_by"]) for item in site.inbox(state="allowed")} == {("allowed", "owner")}


def test_a_childs_calls_and_errors_show_live_under_its_call_and_its_binding_survives_crashes(claude, site, browser):
    steps = claude.shell("echo first") | {"say": "private words"}, claude.shell("ls /missing-folder"), {"hold": "child"}
    allowed = ["--allowedTools", "Bash"]
    terminal = claude.start(
        "Root", {"hold": "root"} | claude.delegate("Child", *steps), flags=allowed, env=WITH_FOREGROUND
    )
    site.wait_state(terminal.id, "working")
    page = browser.open(site, f"/sessions/{terminal.id}/")
    claude.model.release("root")

    transcript = page.get_by_role("region", name="Transcript")
    under_call = transcript.locator(".entry", has=page.get_by_role("link", name="Open subagent"))
    expect(under_call).to_contain_text("echo first")
    expect(under_call).to_contain_text("exit 2")
    expect(under_call).not_to_contain_text("private words")

    child = claude.find("Child")
    terminal.kill()
    site.restart(wipe=True)
    until(
        lambda: (
            [(each["status"], each["child_id"]) for each in site.tool_calls(terminal.id)] == [("interrupted", child)]
        )
    )
    until(lambda: [row["state"] for row in site.tree(terminal.id)] == ["stopped", "stopped"])


def test_always_says_how_far_it_reaches_and_an_edit_shows_its_diff_and_counts_among_the_changes(claude, site, page):
    commands = [
        claude.shell("cd src"),
        claude.shell("python3 --version --always"),
        claude.shell("python3 --version --always"),
    ]
    edits = [claude.read("src/cart.py"), claude.edit("src/cart.py", "sum", "max"), claude.write("new.txt", "a\nb\n")]
    terminal = claude.start("Root", *commands, *edits, {"say": "All set"})

    def always(text, reach):
        card(page, text).get_by_text("More").click()
        card(page, text).get_by_role("button", name="Always…").click()
        expect(card(page, text).locator(".scope")).to_contain_text(reach)
        card(page, text).get_by_role("button", name="Always allow").click()

    expect(card(page, "python3")).to_contain_text(f"Bash in {claude.directory}/src")
    always("python3", "in this project, saved in .claude/settings.local.json")
    expect(card(page, "cart.py")).to_contain_text("return max(prices)")
    always("cart.py", "every edit in its folders")

    until(lambda: site.session(terminal.id)["last_words"] == "All set")
    assert len(site.inbox(state="allowed")) == 2
    changes = site.get(f"/api/trees/{terminal.id}/changes")["items"]
    assert [(file["path"], file["change"], file["additions"], file["deletions"]) for file in changes] == [
        ("new.txt", "added", 2, 0),
        ("src/cart.py", "modified", 1, 1),
    ]


def test_a_plan_is_sent_back_with_words_and_then_approved(claude, site):
    plan = call("Write", file_path=r"{{(/\S+/plans/\S+?\.md)}}", content="# Round half up")
    steps = plan, call("ToolSearch", query="select:ExitPlanMode"), call("ExitPlanMode"), call("ExitPlanMode")
    terminal = claude.start("Root", *steps, claude.write("a.txt", "a"), flags=["--permission-mode", "plan"])

    [item] = site.wait_inbox()
    assert (item["summary"], item["detail"]["input"]["plan"]) == ("Plan: Round half up", "# Round half up")
    assert site.decide(item, "deny", text="Mind the refunds").status_code == 200
    [item] = site.wait_inbox()
    assert "Mind the refunds" in claude.model.shown(terminal.id)
    assert site.decide(item, "allow").status_code == 200
    [edit] = site.wait_inbox()
    assert edit["summary"] == "Write a.txt (added)"


def test_an_mcp_form_is_filled_in_here_or_in_the_terminal(claude, site):
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("form_server.py"))], "alwaysLoad": True}
    flags = ["--allowedTools", "mcp__shop", "--mcp-config", json.dumps({"mcpServers": {"shop": server}})]
    steps = call("ToolSearch", query="select:mcp__shop__order"), call("mcp__shop__order"), call("mcp__shop__order")
    terminal = claude.start("Root", *steps, flags=flags)

    [item] = site.wait_inbox()
    assert item["summary"] == "What shall we order? How many colour gift"
    assert site.decide(item, "answer", answers=[["0"], [], []]).status_code == 422
    assert site.decide(item, "answer", answers=[["3"], ["Deep red"], ["yes"]]).status_code == 200
    until(lambda: '{"count": 3, "colour": "red", "gift": true}' in claude.model.shown(terminal.id))

    [item] = site.wait_inbox()
    terminal.answer("Leave it to Sessionsite", "1")
    terminal.answer("What shall we order?", "\x1b")
    until(lambda: (site.item(item)["state"], site.item(item)["decided_by"]) == ("dismissed", "Claude Code"))
