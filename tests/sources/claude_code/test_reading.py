"""What we make of Claude Code's files, with no process behind them."""

import subprocess

import pytest

from inbox import clock, limits, projection, sources
from inbox.lib import git_folders
from inbox.models import Entry, InboxItem, Server, Session
from inbox.sources.claude_code import plugin, requests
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


def test_a_project_folder_that_is_a_link_is_imported(load, tmp_path):
    project = append(tmp_path, "one", prompt("Go")).parent
    project.symlink_to(project.rename(tmp_path / "elsewhere"))
    assert load() == 1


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


def test_a_prompt_is_kept_as_it_was_typed(tmp_path):
    markup = "<ul>\n  <li><bash-input></li>\n</ul>"
    command = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
    file = append(tmp_path, "one", prompt(markup), prompt(f"{command}<command-args>a\n  b</command-args>"))
    events = Transcript(SessionFile("one", file)).read()
    assert [event.text for event in events if event.type == "entry"] == [markup, "/fix a\n  b"]


@pytest.mark.parametrize("folder", ["one/tool-results", "another/tool-results"])
def test_show_all_reads_a_long_output_from_the_trees_own_saved_file(load, sessionsite, tmp_path, folder):
    saved = tmp_path / "projects" / "-code-shop" / folder / "long.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text("start\n" * 5000 + "The end")
    output = result("1", "<persisted-output>", stdout="start\n" * 5000, persistedOutputPath=str(saved))
    append(tmp_path, "one", prompt("Go"), use("1", "Bash", command="make"), output)
    load()
    entry = Entry.objects.get(ref="one/1")
    assert entry.text.startswith("start") and entry.text.endswith(str(saved))
    whole = sessionsite.with_token("operator").get(f"/entries/{entry.id}/whole/").text
    assert whole.endswith("The end") == folder.startswith("one")


def test_a_plan_is_drawn_as_prose_and_named_by_its_heading(load, sessionsite, tmp_path):
    append(tmp_path, "one", prompt("Go"))
    load()
    payload = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "# Round up\n\nUse **cents**, <b>always</b>."}}
    request = requests.request_event(payload, "/shop", session="one", id="plan")
    projection.apply(Server.objects.get(), [(clock.stamp(), request)])
    assert InboxItem.objects.get().summary == "Plan: Round up"
    page = sessionsite.sign_in("operator").get("/inbox/").text
    assert "Use <strong>cents</strong>, &lt;b&gt;always&lt;/b&gt;." in page and "What to change?" in page


def test_the_page_for_a_new_session_gives_the_command_to_run(load, sessionsite):
    page = " ".join(sessionsite.sign_in("operator").get("/new/").text.split())
    assert "of OpenCode is followed" in page and "For Claude Code, run <code>claude</code>" in page


def test_a_folder_that_is_no_longer_followed_can_still_be_disconnected(load, sessionsite, tmp_path):
    plugin.connect(tmp_path)
    servers.remove(Server.objects.get().id)
    assert "Disconnect Claude Code" in sessionsite.sign_in("operator").get("/servers/").text


@pytest.mark.parametrize("written", ["/code/shop/../notes.txt", "../notes.txt", "~/notes.txt"])
def test_a_request_finds_its_call_however_the_model_wrote_the_path(tmp_path, written):
    calls = use("other", "Read", file_path="notes.txt"), use("asking", "Read", file_path=written, limit="1")
    transcript = Transcript(SessionFile("one", append(tmp_path, "one", prompt("Go"), *calls)))
    transcript.catch_up()
    assert transcript.calls.asking("Read", {"file_path": "/code/notes.txt", "limit": 1}, clock.now()).id == "asking"


def test_a_relative_path_is_read_from_where_the_shell_stands(load, tmp_path):
    write = use("1", "Write", file_path="a.py", content="a").replace(b'"/code/shop"', b'"/code/shop/src"')
    append(tmp_path, "one", prompt("Go"), write, result("1", "Made", type="create", filePath="a.py"))
    load()
    assert [file.path for file in Entry.objects.get(ref="one/1").call.files] == ["src/a.py"]
