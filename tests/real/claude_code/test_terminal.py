"""A person at the terminal is never worse off for our being there."""

import signal

import pytest
from playwright.sync_api import expect

from tests.rig.claude.program import WITH_FOREGROUND
from tests.rig.claude.terminal import ESCAPE
from tests.rig.wait import until

STAND_IN = "Leave it to Sessionsite"


def record(site, item):
    found = site.item(item)
    return found["state"], found["decided_by"]


def blocked(name):
    """A command that needs approval, and runs until the test makes a file."""
    return f"touch {name}; until [ -e go ]; do sleep 0.05; done"


def test_a_request_that_is_answered_in_the_terminal_says_so_and_a_late_click_changes_nothing(claude, site):
    question = claude.ask(("Which way?", ["Left", "Right"], False))
    child = claude.delegate("Child", claude.shell(blocked("b")))
    terminal = claude.start(
        "Root", claude.shell(blocked("a")), question, child, claude.shell("touch c"), env=WITH_FOREGROUND
    )

    for name in "ab":
        [item] = site.wait_inbox()
        terminal.answer("Do you want to proceed?", "1")
        assert site.decide(item, "deny").status_code == 409
        until(lambda item=item: record(site, item) == ("allowed", "Claude Code"))
        until((claude.directory / name).exists)
        (claude.directory / "go").touch()
        if name == "a":
            [item] = site.wait_inbox()
            (claude.directory / "go").unlink()
            terminal.answer("2. Right", "2")
            until(lambda item=item: record(site, item) == ("answered", "Claude Code"))

    [item] = site.wait_inbox()
    terminal.answer("Do you want to proceed?", ESCAPE)
    assert site.decide(item, "allow").status_code == 409
    until(lambda: record(site, item) == ("denied", "Claude Code"))
    site.wait_state(terminal.id, "stopped")
    assert not (claude.directory / "c").exists()


def test_a_background_childs_request_has_a_stand_in_from_which_the_real_dialog_opens(claude, site):
    terminal = claude.start(
        "Root", claude.delegate("Child", claude.shell("touch a"), {"hold": "b"} | claude.shell(blocked("b")))
    )
    [item] = site.wait_inbox()
    terminal.wait(STAND_IN)
    assert site.decide(item, "allow").status_code == 200
    until(lambda: STAND_IN not in terminal.screen())

    claude.model.release("b")
    [item] = site.wait_inbox()
    terminal.answer(STAND_IN, "1")
    until(lambda: "waits in its terminal" in site.item(item)["detail"]["answer_where"])
    assert site.item(item)["actions"] == []
    assert site.decide(item, "allow").status_code == 409
    terminal.answer("Do you want to proceed?", "1")
    until(lambda: record(site, item) == ("allowed", "Claude Code"))
    assert site.tool_calls(claude.find("Child"))[-1]["status"] == "running"


def test_with_mods_off_and_nobody_looking_the_terminal_gets_the_request(claude, site):
    claude.turn_mods_off()
    terminal = claude.start("Root", claude.delegate("Child", claude.shell(blocked("a"))))
    [item] = until(site.inbox)
    terminal.answer("Do you want to proceed?", "1")
    until(lambda: record(site, item) == ("allowed", "Claude Code"))

    for refused in (site.send(terminal.id, "Hello"), site.stop_session(terminal.id)):
        assert refused.status_code == 409 and "Mods are off" in refused.text


@pytest.mark.parametrize("trouble", ["killed", "frozen"])
def test_while_we_are_down_the_terminal_can_answer_and_a_card_that_waited_comes_back(claude, site, trouble):
    waiting = claude.start("Waiting", claude.shell("touch a"))
    working = claude.start("Working", claude.delegate("Child", claude.shell("touch b"), claude.shell("mkdir c")))
    items = {item["summary"]: item for item in site.wait_inbox(2)}
    working.wait(STAND_IN)

    site.process.send_signal(signal.SIGKILL if trouble == "killed" else signal.SIGSTOP)
    until(lambda: STAND_IN not in working.screen())
    for name in "bc":
        working.wait("Do you want to proceed?")
        until(lambda name=name: (claude.directory / name).exists() or working.press("1"), interval=1)
    assert not any(word in working.screen().lower() for word in ("error", "failed"))

    site.restart() if trouble == "killed" else site.process.send_signal(signal.SIGCONT)
    assert [item["id"] for item in site.wait_inbox(1)] == [items["touch a"]["id"]]
    assert record(site, items["touch b"]) == ("allowed", "Claude Code")
    assert site.decide(items["touch a"], "allow").status_code == 200
    site.wait_state(waiting.id, "idle")
    assert (claude.directory / "a").exists()


def test_without_connecting_nothing_is_written_and_a_card_says_where_to_answer(claude, reading_site, browser):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in claude.folder.rglob("*")}

    before = everything()
    page = browser.open(reading_site, "/servers/")
    page.get_by_role("button", name="Connect Claude Code").click()
    expect(page.get_by_text("Connected.")).to_be_visible()
    assert "is connected" in reading_site.run("doctor")
    page.get_by_role("button", name="Disconnect Claude Code").click()
    expect(page.get_by_text("Only read, until you connect it.")).to_be_visible()
    assert everything() == before

    terminal = claude.start("Root", claude.shell("touch a"))
    [item] = until(reading_site.inbox)
    page.goto(f"/sessions/{terminal.id}/")
    card = page.locator("[data-item]")
    expect(card).to_contain_text("touch a")
    expect(card).to_contain_text("Answer it in its terminal. Claude Code is not connected")
    expect(page.get_by_role("button", name="Allow")).to_have_count(0)
    expect(page.get_by_role("button", name="Stop tree")).to_have_count(0)
    expect(page.get_by_role("button", name="Send")).to_have_count(0)
    terminal.answer("Do you want to proceed?", "1")
    until(lambda: record(reading_site, item) == ("allowed", "Claude Code"))

    reading_site.run("connect", "claude")
    expect(page.get_by_text("Type /reload-plugins in its terminal")).to_be_visible()
    terminal.submit("/reload-plugins")
    page.get_by_placeholder("Message this session").fill("Thank you")
    page.get_by_role("button", name="Send").click()
    until(lambda: "Thank you" in claude.model.shown(terminal.id))


def test_after_disconnecting_a_running_session_prints_no_error_and_nothing_of_ours_is_left(claude, site):
    terminal = claude.start("Root", claude.shell("touch a"), claude.shell("echo after"), {"say": "Still fine"})
    [item] = site.wait_inbox()
    site.run("disconnect", "claude")
    until(lambda: site.item(item)["actions"] == [])
    terminal.answer("Do you want to proceed?", "1")
    screen = terminal.wait("● Still fine")
    assert not any(word in screen.lower() for word in ("error", "failed")), screen
    assert not [path for path in claude.folder.rglob("*") if "sessionsite" in path.name or path.name == "skills"]
