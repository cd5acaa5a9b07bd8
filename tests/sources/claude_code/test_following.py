"""Following a live tree. The test's own process, and its parent, stand in for Claude Code's."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from inbox import clock, sources
from inbox.sources.claude_code import plugin, replies, steering
from inbox.sources.claude_code.folder import Folder
from inbox.sources.claude_code.mirror import Mirror
from inbox.sources.claude_code.source import ClaudeCode
from inbox.sources.claude_code.terminal import Terminal
from inbox.sources.claude_code.watching import Watcher
from tests.rig.claude.lines import append, line, prompt, reply, result, use

WAITING = {"status": "waiting", "waitingFor": "permission prompt"}


@pytest.fixture
def mirror(tmp_path):
    return Mirror(Folder(tmp_path), lambda: True)


def register(folder, pid=None, **fields):
    pid = pid or os.getpid()
    about = {"pid": pid, "sessionId": "one", "cwd": "/code/shop", "entrypoint": "cli", "startedAt": clock.now() - 9000}
    file = folder / "sessions" / f"{pid}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(about | {"status": "busy", "statusUpdatedAt": clock.now() - 5000} | fields))
    return file


def just_written(*lines):
    now = datetime.now(UTC).isoformat()
    return [json.dumps(json.loads(each) | {"timestamp": now}).encode() + b"\n" for each in lines]


def look(mirror, kind, *paths):
    return [event for _, event in mirror.look(paths) if event.type == kind]


def test_a_dialog_whose_call_we_cannot_read_still_gets_a_card(mirror, tmp_path):
    register(tmp_path, **WAITING)
    append(tmp_path, "one", *just_written(prompt("Go"), use("1", "AskUserQuestion", questions="Which?")))
    [request] = look(mirror, "request")
    assert request.message == "Claude Code shows a dialog: permission prompt."


@pytest.mark.parametrize(
    ("odd_line", "meta"),
    [
        (prompt("Go", cwd="/" + "x" * 2000), {}),
        (prompt("Go", timestamp="0001-01-02T00:00:00Z"), {}),
        (prompt("Go"), {"toolUseId": "", "parentAgentId": "not an id"}),
    ],
    ids=["directory", "time", "meta"],
)
def test_an_odd_field_costs_only_itself(mirror, tmp_path, odd_line, meta):
    register(tmp_path)
    append(tmp_path, "one", odd_line, reply("Read"))
    child = append(tmp_path, "one/subagents/agent-a", prompt("Go"))
    child.with_suffix(".meta.json").write_text(json.dumps(meta))
    assert "Read" in [entry.text for entry in look(mirror, "entry")]


def test_a_card_stops_saying_not_connected_once_it_is(mirror, tmp_path):
    register(tmp_path, **WAITING)
    append(tmp_path, "one", *just_written(prompt("Go"), use("1", "Bash", command="make")))
    [request] = look(mirror, "request")
    assert "not connected" in request.answer_where
    plugin.connect(tmp_path)
    [update] = look(mirror, "request_updated")
    assert "/reload-plugins" in update.answer_where


def test_the_end_of_a_run_in_one_terminal_leaves_the_others_request_waiting(mirror, tmp_path):
    register(tmp_path, **WAITING)
    register(tmp_path, os.getppid(), status="idle")
    append(tmp_path, "one", *just_written(prompt("Go"), use("1", "Bash", command="make")))
    assert look(mirror, "request")
    file = append(tmp_path, "one", *just_written(reply("Done"), line("system", subtype="turn_duration")))
    assert not [event for _, event in mirror.look([file]) if event.type in ("state", "settled")]
    assert [state.state for state in look(mirror, "state", register(tmp_path, status="idle"))] == ["idle"]


def test_lines_that_no_watch_told_of_are_read_when_the_run_ends(mirror, tmp_path):
    register(tmp_path)
    append(tmp_path, "one", *just_written(prompt("Go")))
    mirror.look(())
    append(tmp_path, "one", *just_written(reply("Done")))
    rested = register(tmp_path, status="idle", statusUpdatedAt=clock.now() + 1)
    assert [state.state for state in look(mirror, "state", rested)] == ["idle"]


def test_a_folder_of_projects_that_is_a_symbolic_link_is_watched(tmp_path):
    projects = tmp_path / "claude" / "projects"
    projects.parent.mkdir()
    (tmp_path / "elsewhere" / "-code-shop").mkdir(parents=True)
    projects.symlink_to(tmp_path / "elsewhere")

    async def watch():
        watcher = Watcher(projects.parent, [projects])
        watcher.start()
        try:
            file = append(projects.parent, "one", prompt("Go"))
            assert file in await watcher.take(5)
        finally:
            watcher.stop()

    # The browser's fixture may have left a loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, watch()).result()


def test_a_message_that_begins_with_a_slash_is_refused_in_plain_words(tmp_path):
    with pytest.raises(sources.Rejected, match="Put a word before it"):
        steering.deliver(Terminal(Folder(tmp_path), 1), "one", "message", "/etc/hosts is wrong", from_person=True)


def test_a_stop_looks_for_the_background_commands_of_subagents_that_have_ended(tmp_path):
    register(tmp_path, status="shell")
    append(tmp_path, "one", prompt("Go"))
    append(tmp_path, "one/subagents/agent-a", prompt("Go"))
    assert ClaudeCode(tmp_path).sessions_with_commands("/code/shop") == {"one", "one:a"}


def test_an_answer_to_one_of_two_identical_calls_does_not_count_for_the_other(mirror, tmp_path):
    plugin.connect(tmp_path)
    register(tmp_path, **WAITING)
    append(tmp_path, "one", *just_written(prompt("Go"), *(use(id, "Read", file_path="/a") for id in "12")))
    payload = {"session_id": "one", "tool_name": "Read", "tool_input": {"file_path": "/a"}}
    for letter in "ab":
        hook = mirror.folder.requests / f"{os.getpid()}-{letter}"
        hook.write_text(json.dumps(payload))
        hook.with_suffix(".ready").touch()
    hooks = {update.call: replies.hook_of(mirror.folder, update.id) for update in look(mirror, "request_updated")}
    append(tmp_path, "one", *just_written(result("1", "Read")))
    assert [replies.Outcome(mirror.folder, hooks[id]).verdict() for id in "12"] == ["allowed", ""]


def test_a_subagent_with_no_line_yet_is_as_old_as_its_meta_file(mirror, tmp_path):
    register(tmp_path)
    append(tmp_path, "one", prompt("Go"))
    meta = append(tmp_path, "one/subagents/agent-a").with_suffix(".meta.json")
    meta.write_text(json.dumps({"description": "Child"}))
    os.utime(meta, (1000, 1000))
    [child] = [session for session in look(mirror, "session", meta) if session.parent]
    assert child.created_at == 1000 * clock.SECOND
