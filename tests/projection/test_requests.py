import pytest

from inbox import clock
from inbox.events import Listed, Question, RequestSeen, RequestSettled
from inbox.queries import inbox

pytest_plugins = ["tests.world"]

QUESTION = RequestSeen(session="a", id="que_1", kind="question", questions=[Question(text="Which?")])


@pytest.mark.parametrize("seen_first", [True, False])
def test_an_older_snapshot_does_not_bring_an_answered_question_back(world, seen_first):
    world.start("a")
    world.tell(*[QUESTION] * seen_first)
    taken = clock.stamp()
    world.tell(RequestSettled(session="a", id="que_1", state="answered", answers=[["This"]]))
    world.tell(QUESTION, Listed(requests={"que_1"}), stamp=taken)
    assert (world.item("que_1").state, inbox.count(), world.session("a").state) == ("answered", 0, "working")


def test_allow_opens_only_once_the_whole_command_is_known(world):
    world.start("a")
    world.tell(RequestSeen(session="a", id="per_1", kind="permission", call="c", resources=["touch a"]))
    assert world.item("per_1").actions == ["deny", "deny_and_stop"]
    world.call("a", "c", input={"command": "cd .git && touch a"})
    assert (world.item("per_1").summary, world.item("per_1").actions[0]) == ("cd .git && touch a", "allow")


@pytest.mark.parametrize(
    "end",
    [
        lambda world: world.run("a", "stopped"),
        lambda world: world.call("a", "per_1", status="failed"),
        lambda world: world.tell(Listed(requests=set())),
    ],
    ids=["run", "call", "listing"],
)
def test_a_request_expires_with_what_it_belongs_to(world, end):
    world.start("a")
    world.ask("a", "per_1")
    end(world)
    assert (world.item("per_1").state, world.item("per_1").actions, world.session("a").requests) == ("expired", [], 0)


def test_a_call_that_its_server_says_was_interrupted_never_runs_again(world):
    world.start("a")
    world.call("a", "c")
    world.run("a", "stopped")
    world.call("a", "c", status="interrupted")
    world.run("a", "working")
    world.call("a", "c")
    assert world.entry("a", "c").status == "interrupted"
