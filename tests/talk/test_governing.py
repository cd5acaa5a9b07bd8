"""Policies, and the limits that keep agents from running without end."""

import pytest

from inbox import clock
from inbox.calls import CallDescription, Delegation
from inbox.control import prompts
from inbox.decisions import decide
from inbox.events import Prompted, SessionSeen
from inbox.models import InboxItem, Message
from inbox.refusals import Refusal
from inbox.sync import outbox
from inbox.talk import messages, policies, results, spawn

pytest_plugins = ["tests.world"]
TOOLS = ["ask", "send", "spawn"]


@pytest.fixture(autouse=True)
def sessions(world):
    for id, parent in {"a": None, "b": None, "child": "a", "sibling": "a", "grandchild": "child"}.items():
        world.start(id, parent)
        world.run(id, "idle")


def use(world, tool, text="Hello", caller="a"):
    if tool == "spawn":
        return spawn.request(world.session(caller), "Help", text)
    return getattr(messages, tool)(caller, "b", text)


def states():
    return list(Message.objects.order_by("revision").values_list("state", flat=True))


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_is_reviewed_until_its_own_project_allows_or_denies_it(world, tool):
    policies.set_policies("/other", {tool: "allow"}, "owner")
    world.allow(*set(TOOLS) - {tool})
    use(world, tool)
    outbox.flush(world.server)
    assert states() == ["held"]
    decide.decide(InboxItem.objects.get().id, "always", "owner")
    use(world, tool, "Again")
    assert states() == ["queued", "queued"]
    policies.set_policies("/shop", {tool: " Deny "}, "owner")
    with pytest.raises(Refusal, match=f"denied site_{tool}"):
        use(world, tool, "Once more")
    assert len(states()) == 2


@pytest.mark.parametrize("tool", TOOLS)
def test_an_edit_is_stored_beside_the_original_as_the_persons(world, tool):
    use(world, tool)
    detail = decide.decide(InboxItem.objects.get().id, "allow", "owner", "Edited").detail
    message = Message.objects.get(sender_id="a")
    assert (message.text, message.author, message.state) == ("Edited", "owner", "queued")
    assert (detail["text"], detail["edited"]) == ("Hello", "Edited")


def test_only_reports_and_sends_to_descendants_skip_review():
    messages.report("child", "Hello")
    for caller, target in [("a", "grandchild"), ("child", "sibling"), ("child", "a")]:
        messages.send(caller, target, "Hello")
    assert states() == ["queued", "queued", "held", "held"]


def test_one_bad_policy_changes_none():
    with pytest.raises(Refusal, match="allow, review, deny"):
        policies.set_policies("/shop", {"ask": "allow", "send": "maybe"}, "owner")
    assert policies.effect_for("/shop", "ask") == "review"


@pytest.mark.parametrize("reset", ["dismissal", "our prompt", "a prompt in OpenCode"])
def test_past_fifty_a_tree_is_held_with_one_alert_until_a_person_steps_in(world, reset):
    world.allow(*TOOLS)
    messages.ask("b", "a", "Well?")
    question = InboxItem.objects.get().id
    for tool in TOOLS:
        use(world, tool)
    for _ in range(47):
        messages.report("grandchild", "Hello")
    assert (set(states()), InboxItem.objects.filter(kind="alert").count()) == ({"queued"}, 0)
    for tool in TOOLS:
        use(world, tool, "Too much")
    assert "end your turn" in messages.report("child", "Too much")
    messages.answer("a", question, "Yes")
    messages.send("b", "a", "Another tree")
    outbox.hold_or_release(world.server)
    assert [message.text for message in Message.objects.filter(state="held")] == ["Too much"] * 4
    assert world.session("a").agent_messages == 54
    alert = InboxItem.objects.get(kind="alert")
    if reset == "dismissal":
        decide.decide(alert.id, "dismiss", "owner")
    elif reset == "our prompt":
        prompts.send_message("child", "Go on", "owner")
    else:
        world.tell(Prompted(session="a", key="msg_typed", text="Go on", at=clock.now() + 1))
    outbox.hold_or_release(world.server)
    assert (set(states()), world.session("a").agent_messages, world.item(alert.id).pending) == ({"queued"}, 0, False)


def test_past_fifty_an_agent_waits_only_for_what_can_still_come(world):
    world.allow(*TOOLS)
    messages.ask("a", "b", "Well?")
    question = InboxItem.objects.get().id
    for _ in range(50):
        messages.report("grandchild", "Hello")
    messages.ask("a", "b", "Held?")
    assert messages.begin_wait("a")
    messages.answer("b", question, "Yes")
    assert messages.begin_wait("a")
    Message.objects.filter(kind="answer").update(state="seen")
    assert not messages.begin_wait("a")


def test_an_agents_prompt_resets_nothing(world):
    messages.send("a", "child", "Hello")
    delegation = CallDescription(delegation=Delegation(prompt="Do it"))
    world.call("a", "call", name="subagent", description=delegation, child="sibling")
    world.tell(Prompted(session="child", key=Message.objects.get().id, text="Hello", at=clock.now() + 1))
    world.tell(Prompted(session="sibling", key="msg_task", text="Do it", at=clock.now() + 1))
    assert world.session("a").agent_messages == 1


def test_a_child_may_be_spawned_four_levels_deep_and_no_deeper(world):
    world.start("third", "grandchild")
    world.start("fourth", "third")
    use(world, "spawn", "x" * 32_000, "third")
    with pytest.raises(Refusal, match="4 levels deep"):
        use(world, "spawn", caller="fourth")
    with pytest.raises(Refusal, match="limit is 32,000"):
        use(world, "spawn", "x" * 32_001)


def test_a_tree_runs_twenty_spawned_children_counting_those_about_to_start(world):
    world.allow("spawn")
    world.source.spawn.side_effect = lambda parent, id, title: SessionSeen(session=f"of_{id}", parent="a", title=title)
    first, *_ = [use(world, "spawn") for _ in range(20)]

    def assert_full():
        with pytest.raises(Refusal, match="20 spawned children"):
            use(world, "spawn", caller="child")

    assert_full()
    for _ in ("create the children", "deliver their tasks"):
        outbox.flush(world.server)
        assert_full()
    world.run(f"of_{first.id}", "working")
    assert_full()
    use(world, "spawn", caller="b")
    world.run(f"of_{first.id}", "failed")
    results.relay_results(world.server)
    assert (len(world.messages("a", kind="result")), world.session("a").agent_messages) == (1, 20)
    use(world, "spawn")
    assert_full()
