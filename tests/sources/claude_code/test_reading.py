"""What we make of Claude Code's files, with no process behind them."""

import subprocess

import pytest

from inbox import limits, sources
from inbox.lib import git_folders
from inbox.models import Entry, Server, Session
from inbox.sources.claude_code import requests
from inbox.sources.claude_code.folder import SessionFile
from inbox.sources.claude_code.transcript import Transcript
from inbox.sync import backfill, mirror, servers
from tests.rig.claude.lines import append, line, prompt, reply, result, use


@pytest.fixture
def load(db, sessionsite, tmp_path):
    """Imports the folder, and returns how many transcripts that had to read."""
    servers.start("http://127.0.0.1:1", [servers.Named(sources.Address(tmp_path.as_uri(), "", ""), "claude-code")])
    server = Server.objects.get()

    def load():
        mirror.list_sessions(server)
        outdated = list(backfill.to_load(server))
        for session in outdated:
            backfill.load_transcript(server, session)
        return len(outdated)

    return load


def test_a_reply_of_several_lines_counts_once_and_an_unchanged_file_is_not_read_again(load, tmp_path):
    append(tmp_path, "one", prompt("Go"), reply("A", id="msg_1", output=1, stop=None), reply("B", id="msg_1"))
    append(tmp_path, "two", prompt("Go"), line("ai-title", aiTitle="Fix the cart"), use("1", "Bash", command="make"))
    assert (load(), load()) == (2, 0)

    one, two = Session.objects.order_by("id")
    assert (one.tokens.tokens, one.state, one.last_words) == ((1000, 100, 20, 0), "idle", "B")
    assert (two.title, two.state, two.your_turn) == ("Fix the cart", "stopped", False)
    assert Entry.objects.get(ref="two/1").status == "interrupted"


def test_tasks_make_a_checklist(load, tmp_path):
    lines = [prompt("Go")]
    for id in "123":
        lines += [use(id, "TaskCreate", subject=id), result(id, "Made", task={"id": id, "subject": id})]
    for id, status in (("1", "completed"), ("2", "deleted")):
        lines += [use(status, "TaskUpdate", taskId=id, status=status), result(status, "Updated")]
    append(tmp_path, "one", *lines)
    load()
    assert Session.objects.values_list("checklist_done", "checklist_total").get() == (1, 2)


def test_only_a_persons_words_count_as_a_prompt(tmp_path):
    others = [prompt("From it", origin={"kind": kind}) for kind in ("peer", "task-notification", "coordinator", "new")]
    local = [prompt("<command-name>/clear</command-name>", origin=None), prompt("Caveat", origin=None, isMeta=True)]
    queued = line("attachment", attachment={"type": "queued_command", "prompt": "Typed meanwhile"})
    file = append(tmp_path, "one", prompt("Typed"), *others, *local, queued)
    events = Transcript(SessionFile("one", file)).read()
    assert [event.text for event in events if event.type == "prompted"] == ["Typed", "Typed meanwhile"]


def test_a_line_past_the_limit_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_BYTES", 1000)
    file = append(tmp_path, "one", prompt("x" * 5000), prompt("After"))
    assert [event.text for event in Transcript(SessionFile("one", file)).read()] == ["After", "After"]


def test_worktrees_of_one_repository_are_one_project(tmp_path):
    main, other = tmp_path / "shop", tmp_path / "other"
    git = ["git", "-c", "user.name=Rig", "-c", "user.email=rig@example.invalid"]
    subprocess.run([*git, "init", "-q", main], check=True)
    for words in (["commit", "-q", "--allow-empty", "-m", "First"], ["worktree", "add", "-q", other]):
        subprocess.run([*git, "-C", main, *words], check=True)
    assert git_folders.checkout_of(f"{other}/src") == (str(other), str(main), True)
    assert git_folders.checkout_of(str(main)) == (str(main), str(main), True)


def test_a_suggestion_that_we_do_not_know_is_shown_whole():
    suggestion = {"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash"}], "destination": "cloud"}
    payload = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "permission_suggestions": [suggestion]}
    [phrase] = requests.request_event(payload, "/shop", session="one", id="request").always
    assert '"cloud"' in phrase and '"Bash"' in phrase
