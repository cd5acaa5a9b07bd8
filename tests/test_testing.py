"""The Python client, through the kit; and the kit's own promises."""

import os
import subprocess
import sys

import pytest

from inbox import sources
from sessionsite.client import Refused


def state(kit, session):
    return kit.api.get(f"/api/sessions/{session.id}").json()["state"]


def calls(kit, session):
    return [call["status"] for call in kit.api.get(f"/api/sessions/{session.id}/tool-calls").json()["items"]]


def decides(kit, session, action, **fields):
    """Makes a person decide as soon as this session blocks."""
    polls = session.agent.polls

    def decided(path, **query):
        kit.decide(kit.inbox()[0], action, **fields)
        return polls(path, **query)

    session.agent.polls = decided


def test_a_denied_call_fails_with_the_reason_and_the_session_goes_on(sessionsite):
    with sessionsite.session("Root") as root:
        decides(sessionsite, root, "deny", text="Keep it.")
        with root.call("bash", command="rm a") as call:
            decision = call.approve()
    assert (bool(decision), decision.reason) == (False, "Keep it.")
    assert (state(sessionsite, root), calls(sessionsite, root)) == ("idle", ["failed"])


def test_deny_and_stop_ends_the_child_and_its_parent_goes_on(sessionsite):
    root = sessionsite.session("Root")
    decides(sessionsite, root, "deny_and_stop")
    with root.child("Child") as child:
        child.approve("bash", command="rm a")
        pytest.fail("The child went on.")
    assert (state(sessionsite, root), state(sessionsite, child)) == ("working", "stopped")
    assert calls(sessionsite, root) == ["interrupted"]


def test_a_parents_stop_passes_through_its_childs_block(sessionsite):
    with sessionsite.session("Root") as root:
        with root.child("Child") as child:
            sessionsite.api.post(f"/api/sessions/{root.id}/stop")
            root.say("Still here.")
        pytest.fail("The parent went on.")
    assert (state(sessionsite, root), state(sessionsite, child)) == ("stopped", "stopped")


def test_an_exception_fails_the_call_and_the_child_but_not_the_parent(sessionsite):
    root = sessionsite.session("Root")
    with pytest.raises(MemoryError), root.child("Child") as child, child.call("bash", command="make"):
        raise MemoryError
    assert (state(sessionsite, root), state(sessionsite, child)) == ("working", "failed")
    assert calls(sessionsite, root) == calls(sessionsite, child) == ["failed"]
    assert "MemoryError" in sessionsite.browser.get(f"/sessions/{child.id}/").text


def test_a_question_takes_no_empty_answer_and_gives_none_when_dismissed(sessionsite):
    root = sessionsite.session("Root")
    request = root.request_answer("Which?", ["a"])
    with pytest.raises(AssertionError):
        sessionsite.decide(request, "answer", answers=[[]])
    sessionsite.decide(request, "answer", answers=[["a"]])
    decides(sessionsite, root, "dismiss")
    assert root.question("And now?") is None


def test_a_declined_ask_gives_none_and_a_bad_one_is_refused(sessionsite):
    web = sessionsite.session("Web")
    sessionsite.session("Backend")
    with pytest.raises(Refused, match="Backend"):
        web.ask("Nobody", "Which port?")
    decides(sessionsite, web, "deny")
    assert web.ask("Backend", "Which port?") is None


def test_nothing_blocks_in_the_kit(sessionsite):
    root = sessionsite.session("Root")
    assert root.tool("wait").startswith("Nothing yet.")
    with pytest.raises(TimeoutError), root:
        root.approve("bash", command="ls")
    assert sessionsite.inbox() == []


def test_the_kit_reaches_no_opencode(sessionsite):
    with pytest.raises(sources.Unreachable, match="A test reaches no server"):
        sources.probe("http://opencode.invalid", "")


@pytest.mark.real
@pytest.mark.parametrize("settings", ["sessionsite.throw_away", "sessionsite.settings"])
def test_the_kit_leaves_the_users_folders_alone(settings, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (tmp_path / "test_mine.py").write_text(
        "from django.core.management import call_command\n"
        "def test_it(sessionsite):\n"
        "    sessionsite.session('Root')\n"
        "    call_command('tools', 'on')\n"
    )
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "SESSIONSITE_DATA": str(home / "data"),
        "SESSIONSITE_OPENCODE_FOLDER": str(home / "opencode"),
    }
    command = [sys.executable, "-m", "pytest", "--ds", settings, "test_mine.py"]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stdout
    assert list(home.iterdir()) == []
