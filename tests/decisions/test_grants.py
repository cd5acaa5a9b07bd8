"""One decision for identical requests, and grants for later ones."""

import pytest

from inbox import clock, sources
from inbox.calls import CallDescription, FileChange
from inbox.decisions import decide, grants, replies
from inbox.events import RequestSeen
from inbox.models import Grant
from inbox.refusals import NotTaken, Refusal

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def sessions(world, tmp_path):
    for id, parent in {"root": None, "a": "root", "b": "root", "c": "root", "stranger": None}.items():
        world.start(id, parent, directory=str(tmp_path))
    (tmp_path / "other").mkdir()
    world.start("moved", "root", directory=str(tmp_path / "other"))


def ask(world, session, id, tool="bash", **input):
    """Whether a grant took it."""
    world.call(session, id, name=tool, input=input or {"command": "touch a"})
    asked = {"action": tool, "resources": ["touch a"]}
    if tool == "write":
        asked |= {"action": "edit", "description": CallDescription(files=[FileChange(path=input["path"])])}
    world.tell(RequestSeen(session=session, id=id, kind="permission", call=id, **asked))
    return world.item(id).claimed


def serve_from(world, url):
    world.server.url = url
    world.server.save()


def test_an_exact_call_grant_passes_that_call_in_that_tree_and_directory_alone(world):
    ask(world, "a", "first")
    decide.decide("first", "allow_call", "ann")
    assert not ask(world, "b", "prefixed", command="cd .git && touch a")
    assert not ask(world, "b", "workdir", command="touch a", workdir=".git")
    assert not ask(world, "b", "tool", tool="other")
    assert not ask(world, "stranger", "tree")
    assert not ask(world, "moved", "directory")
    assert ask(world, "c", "same")
    replies.send(world.item("same"))
    assert world.item("same").outcome.startswith("Allowed by ann’s grant")
    assert Grant.objects.count() == 1


def test_a_grant_waits_for_the_whole_call(world):
    ask(world, "a", "first")
    decide.decide("first", "allow_call", "ann")
    asked = {"action": "bash", "resources": ["touch a"], "input": {"command": "touch a"}}
    for id, command in {"b": "touch a", "c": "cd .git && touch a"}.items():
        world.tell(RequestSeen(session=id, id=id, kind="permission", call=id, **asked))
        assert not world.item(id).claimed
        world.call(id, id, input={"command": command})
    assert (world.item("b").claimed, world.item("c").claimed) == (True, False)


def test_a_grant_ends_after_an_hour(world, monkeypatch):
    ask(world, "a", "first")
    decide.decide("first", "allow_call", "ann")
    given = clock.now()
    monkeypatch.setattr(clock, "now", lambda: given + 59 * clock.MINUTE)
    assert ask(world, "b", "in-time")
    monkeypatch.setattr(clock, "now", lambda: given + clock.HOUR)
    assert not ask(world, "c", "late")


def test_revoking_a_grant_also_takes_back_what_it_has_not_yet_sent(world):
    ask(world, "a", "first")
    decide.decide("first", "allow_call", "ann")
    assert ask(world, "b", "unsent")
    grants.revoke(Grant.objects.get().id)
    assert not ask(world, "c", "later")
    world.source.reply.reset_mock()
    replies.resume(world.item("unsent"))
    world.source.reply.assert_not_called()
    assert "allow" in world.item("unsent").actions


def test_an_edit_grant_passes_only_edits_inside_its_directory_in_its_tree(world):
    serve_from(world, "http://127.0.0.1:1")
    ask(world, "a", "first", "write", path="a")
    decide.decide("first", "allow_edits", "ann")
    assert ask(world, "b", "inside", "write", path="src/b")
    assert not ask(world, "b", "outside", "write", path="../x")
    assert not ask(world, "b", "command")
    assert not ask(world, "stranger", "tree", "write", path="a")
    assert not ask(world, "moved", "directory", "write", path="a")


def test_edits_cannot_be_granted_on_a_remote_server(world):
    ask(world, "a", "first", "write", path="a")
    with pytest.raises(Refusal, match="not open for this item"):
        decide.decide("first", "allow_edits", "ann")


@pytest.mark.parametrize(("session", "command"), [("b", "touch b"), ("stranger", "touch a"), ("moved", "touch a")])
def test_naming_an_unlike_request_refuses_the_whole_decision(world, session, command):
    ask(world, "a", "first")
    ask(world, session, "unlike", command=command)
    with pytest.raises(Refusal, match="not the same request"):
        decide.decide("first", "allow", "ann", also=["unlike"])
    world.source.reply.assert_not_called()
    assert not world.item("first").claimed


@pytest.mark.parametrize("sent", [0, 1])
def test_a_failed_send_releases_all_of_the_group_that_is_unsent(world, sent):
    for id in "abc":
        ask(world, id, id)
    world.source.reply.side_effect = [*[None] * sent, sources.Unreachable("Nothing answers.")]
    with pytest.raises(NotTaken) as refusal:
        decide.decide("a", "allow_call", "ann", also=["b", "c"])
    assert sum("allow" in world.item(id).actions for id in "abc") == 3 - sent
    assert Grant.objects.count() == sent
    assert str(refusal.value).startswith("Only 1 of 3" if sent else "Nothing was sent.")
