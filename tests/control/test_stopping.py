"""A stop holds until a person lifts it, and shows while it does."""

import pytest

from inbox import clock, sources
from inbox.calls import CallDescription, Delegation
from inbox.control import prompts, resuming, stopping, tool_blocks
from inbox.events import EntrySeen, Prompted
from inbox.sync import outbox, servers

pytest_plugins = ["tests.world"]


@pytest.fixture
def tree(world, monkeypatch):
    """A root that has ended its turn, over a background child that runs."""
    monkeypatch.setattr(tool_blocks, "QUIET_AFTER", -1)
    monkeypatch.setattr(tool_blocks, "UNBLOCK_WAIT_SECONDS", 0)
    world.change_source(add=[sources.ToolBlocking, sources.BackgroundCommands])
    world.start("root")
    world.start("child", "root")
    delegation = CallDescription(delegation=Delegation(prompt="Work"))
    world.call("root", "call", name="subagent", child="child", status="completed", description=delegation)
    world.run("root", "idle")
    return world


def calls(world):
    watched = ("block_tools", "interrupt", "unblock_tools", "deliver")
    return [(name, args[0].id) for name, args, _ in world.source.method_calls if name in watched]


def test_a_parent_has_no_tools_from_before_its_childs_interrupt_until_the_tree_is_still(tree):
    stopping.stop("root", "ada")
    outbox.flush(tree.server)
    assert calls(tree) == [("block_tools", "root"), ("interrupt", "child")]

    tree.run("child", "stopped")
    tree.run("root", "working")
    outbox.flush(tree.server)
    tree.run("root", "stopped")
    for _ in range(2):
        outbox.flush(tree.server)
    assert calls(tree)[2:] == [("interrupt", "root"), ("unblock_tools", "root")]


def test_a_block_is_undone_though_its_answer_was_lost_and_before_a_persons_message_goes(tree):
    tree.source.block_tools.side_effect = sources.SourceError("Timed out.")
    with pytest.raises(Exception, match="has not stopped yet"):
        stopping.stop("root", "ada")
    prompts.send_message("root", "Go on", "ada")
    tree.source.unblock_tools.side_effect = [sources.TryAgain("Busy."), None]
    for _ in range(2):
        outbox.flush(tree.server)
    assert [name for name, _ in calls(tree)[2:]] == ["unblock_tools", "unblock_tools", "deliver"]


def test_a_server_that_is_removed_just_after_a_stop_gets_its_tools_back(tree):
    stopping.stop("root", "ada")
    servers.remove(tree.server.id)
    assert calls(tree)[2:] == [("unblock_tools", "root")]


def test_the_echo_of_a_message_that_was_on_its_way_does_not_lift_a_stop(tree):
    message = prompts.send_message("root", "Carry on", "ada")
    stopping.stop("root", "ada")
    tree.tell(Prompted(session="root", key=message.id, text="Carry on", at=clock.now() + 1))
    assert tree.session("root").stopped_at


def test_an_old_prompt_from_a_server_whose_clock_is_ahead_does_not_lift_a_stop_but_a_new_one_does(tree):
    ahead = clock.now() + clock.HOUR
    tree.tell(EntrySeen(session="root", key="old", kind="prompt", text="Begin", at=ahead))
    stopping.stop("root", "ada")
    tree.tell(Prompted(session="root", key="old", text="Begin", at=ahead))
    assert tree.session("root").stopped_at
    tree.tell(Prompted(session="root", key="new", text="Go on", at=ahead + 1))
    assert not tree.session("root").stopped_at


def test_a_stop_shows_while_it_holds_and_resuming_a_stopped_child_lifts_it(tree):
    stopping.stop("child", "ada")
    tree.run("child", "stopped")
    browser = tree.browser()
    assert "Stopped by ada. It stays stopped" in browser.get("/sessions/child/").text
    assert "Resume this subagent" in browser.get("/sessions/root/").text

    resuming.resume(tree.entry("root", "call").id, "ada")
    assert not tree.session("child").stopped_at
    assert "It stays stopped" not in browser.get("/sessions/child/").text


def test_a_fold_tells_finished_stopped_and_failed_apart_at_any_depth(tree):
    tree.start("sibling", "root")
    tree.start("grandchild", "sibling")
    for id, state in {"grandchild": "failed", "sibling": "idle", "child": "stopped"}.items():
        tree.run(id, state)
    overview = tree.browser().get("/").text
    assert '1 finished, 1 stopped, <b class="failed">1 failed</b>' in overview
    assert "1 subagent did not finish" in overview


def test_a_child_with_no_known_call_stands_apart_from_its_finished_sibling(tree):
    tree.run("child", "idle")
    tree.start("stray", "root")
    assert "A subagent whose call is not known" in tree.browser().get("/sessions/root/").text


def test_a_block_that_fails_is_repeated_before_the_child_is_interrupted(tree):
    tree.source.block_tools.side_effect = [sources.SourceError("OpenCode answered 500.", 500), None]
    stopping.stop("root", "ada")
    assert calls(tree) == [("block_tools", "root"), ("block_tools", "root"), ("interrupt", "child")]
