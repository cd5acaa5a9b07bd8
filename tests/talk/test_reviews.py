"""What becomes of an ask, a message or a spawn that a person reviews, and who is told."""

import pytest
from django.urls import reverse

from inbox.control import prompts, stopping
from inbox.decisions import decide
from inbox.events import SessionDeleted, SessionSeen
from inbox.models import InboxItem, Message
from inbox.queries import history, inbox
from inbox.refusals import Conflict, Refusal
from inbox.sync import outbox
from inbox.talk import framing, messages, spawn

pytest_plugins = ["tests.world"]
TOOLS = ["ask", "send", "spawn"]
ORIGINAL = "May I drop PRODUCTION?"
EDITED = f"Once the backup has ended, {'and has been checked, ' * 20}may I drop STAGING?"


@pytest.fixture(autouse=True)
def sessions(world):
    world.start("a")
    world.start("b")


def use(world, tool, caller="a"):
    """Returns the id of the item that it opens, if it opens one."""
    if tool == "spawn":
        return spawn.request(world.session(caller), "Help", ORIGINAL).item_id
    getattr(messages, tool)(caller, "b", ORIGINAL)
    return Message.objects.filter(sender_id=caller).latest("revision").item_id


@pytest.mark.parametrize("ending", ["an agent answers", "a person answers", "a person dismisses it"])
def test_however_an_edited_ask_ends_its_sender_reads_the_whole_wording_that_was_delivered(world, ending):
    id = use(world, "ask")
    decide.decide(id, "allow", "owner", EDITED)
    if ending == "an agent answers":
        messages.answer("b", id, "yes")
    else:
        decide.decide(id, "answer" if ending == "a person answers" else "dismiss", "owner", "yes")
    (message,) = world.messages("a")
    read = framing.body(message)
    assert EDITED in read
    assert "The user edited" in read
    assert "PRODUCTION" not in read


@pytest.mark.parametrize("tool", ["send", "spawn"])
def test_the_sender_of_an_edited_message_or_spawn_is_told_the_whole_wording_without_being_woken(world, tool):
    decide.decide(use(world, tool), "allow", "owner", EDITED)
    (note,) = world.messages("a", kind="note")
    assert (EDITED in note.text, "The user edited" in note.text, note.wake) == (True, True, False)


@pytest.mark.parametrize("tool", TOOLS)
def test_wording_that_comes_back_as_it_was_is_no_edit(world, tool):
    id = use(world, tool)
    decide.decide(id, "allow", "owner", ORIGINAL)
    if tool == "ask":
        messages.answer("b", id, "yes")
    assert [message.text for message in world.messages("a") if message.kind != "spawn"] == ["yes"] * (tool == "ask")


def test_the_python_client_never_returns_a_bare_answer_to_a_question_that_was_edited(sessionsite, monkeypatch):
    asker, target = sessionsite.session("Asker", "api"), sessionsite.session("Target", "api")
    polls = asker.agent.polls

    def edit_and_answer_first(*args, **query):
        (item,) = sessionsite.inbox()
        sessionsite.decide(item, "allow", text=EDITED)
        (question,) = target.messages()
        target.tool("answer", replyTo=question.ask_id, answer="yes")
        return polls(*args, **query)

    monkeypatch.setattr(asker.agent, "polls", edit_and_answer_first)
    answer = asker.ask("Target", ORIGINAL)
    assert (EDITED in answer, answer.endswith("\nyes")) == (True, True)


@pytest.mark.parametrize("tool", TOOLS)
def test_the_api_sums_an_edited_item_up_by_the_wording_that_was_delivered(world, tool):
    id = use(world, tool)
    decide.decide(id, "allow", "owner", EDITED)
    item = world.program().get(f"/api/inbox/{id}").json()
    assert item["summary"] == (f"Help: {EDITED}" if tool == "spawn" else EDITED)
    assert (item["detail"]["text"], item["detail"]["edited"]) == (ORIGINAL, EDITED)


@pytest.mark.parametrize("tool", TOOLS)
def test_stop_ends_the_open_reviews_of_the_tree_and_a_later_prompt_revives_none(world, tool):
    id = use(world, tool)
    stopping.stop("a", "alice")
    assert world.item(id).outcome == "Expired: its session was stopped by alice."
    with pytest.raises(Conflict, match="stopped by alice"):
        decide.decide(id, "allow", "owner")
    prompts.send_message("a", "Forget that", "owner")
    outbox.flush(world.server)
    assert Message.objects.get(sender_id="a").state == "cancelled"
    assert "stopped by alice" in world.messages("a", kind="note", state="delivered")[0].text
    world.source.spawn.assert_not_called()


def test_stop_ends_a_descendants_review_and_leaves_those_of_other_trees(world):
    world.start("child", "a")
    below, elsewhere = use(world, "spawn", "child"), use(world, "spawn", "b")
    stopping.stop("a", "owner")
    assert (world.item(below).state, world.item(elsewhere).state) == ("expired", "pending")


def test_stop_cancels_a_spawn_that_was_allowed_but_has_not_started(world):
    decide.decide(use(world, "spawn"), "allow", "owner")
    stopping.stop("a", "owner")
    prompts.send_message("a", "Forget that", "owner")
    outbox.flush(world.server)
    world.source.spawn.assert_not_called()
    assert "did not start" in world.messages("a", kind="note")[0].text


@pytest.mark.parametrize("tool", TOOLS)
def test_a_call_that_arrives_after_stop_opens_no_review(world, tool):
    stopping.stop("a", "owner")
    with pytest.raises(Refusal, match="have been stopped"):
        use(world, tool)
    assert not InboxItem.objects.exists()


@pytest.mark.parametrize("tool", ["ask", "send"])
def test_what_is_allowed_for_a_stopped_target_is_recorded_as_held_with_the_reason(world, tool):
    id = use(world, tool)
    stopping.stop("b", "owner")
    decide.decide(id, "allow", "owner")
    (record,) = history.decisions()
    assert record.outcome == "Allowed by owner: held, because a person has stopped that session."


def test_approving_an_ask_is_in_history_at_once_and_stays_the_persons(world):
    id = use(world, "ask")
    decide.decide(id, "always", "alice")
    (approval,) = history.decisions(by="alice")
    assert (approval.kind, approval.summary) == ("ask", ORIGINAL)
    assert approval.outcome == "Allowed by alice, always in this project."
    assert "Let through" not in world.browser().get("/history/").text
    messages.answer("b", id, "yes")
    assert list(history.decisions(by="alice")) == [approval]
    assert list(history.decisions(by="b")) == [world.item(id)]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_decline_that_an_idle_agent_has_not_read_is_listed(world, tool):
    id = use(world, tool)
    world.run("a", "idle")
    decide.decide(id, "deny", "owner", "Not now")
    outbox.flush(world.server)
    (note,) = inbox.unread()
    assert (note.session_id, "declined by the user: Not now" in note.text) == ("a", True)


@pytest.mark.parametrize("tool", ["ask", "send"])
def test_deleting_a_sender_cancels_its_message_under_review(world, tool):
    use(world, tool)
    world.tell(SessionDeleted(session="a"))
    assert [message.state for message in Message.objects.all()] == ["cancelled"]


def test_deleting_a_sender_cancels_what_the_limit_on_messages_held(world, monkeypatch):
    monkeypatch.setattr("inbox.limits.TREE_MESSAGES", 2)
    world.allow("send")
    for _ in range(3):
        use(world, "send")
    world.tell(SessionDeleted(session="a"))
    assert [message.state for message in world.messages("b")] == ["queued", "queued", "cancelled"]


@pytest.mark.parametrize("action", ["allow", "always"])
def test_a_wording_that_was_cleared_is_refused_and_sends_nothing(world, action):
    id = use(world, "send")
    response = world.browser().post(reverse("decide", args=[id]), {"action": action, "wording": " \r\n"})
    assert (response.status_code, "The wording is empty" in response.text) == (422, True)
    assert (world.item(id).state, Message.objects.get().state) == ("pending", "held")


def test_the_card_of_an_open_ask_marks_its_wording_as_edited(world):
    decide.decide(use(world, "ask"), "allow", "alice", EDITED)
    page = world.browser().get("/").text
    assert EDITED in page
    assert f"Edited by alice, from: {ORIGINAL}" in page


def test_history_leads_with_the_wording_that_was_delivered_and_keeps_the_original(world):
    decide.decide(use(world, "send"), "allow", "alice", "May I drop STAGING?")
    page = world.browser().get("/history/").text
    assert page.index("May I drop STAGING?") < page.index(f"Edited by alice, from: {ORIGINAL}")


@pytest.mark.parametrize("policy", ["review", "allow"])
def test_the_card_of_an_open_ask_says_why_it_is_held_for_as_long_as_it_is(world, policy):
    held = "It is held, because a person has stopped that session."
    stopping.stop("b", "owner")
    if policy == "allow":
        world.allow("ask")
    id = use(world, "ask")
    if policy == "review":
        decide.decide(id, "allow", "owner")
    assert held in world.browser().get("/").text
    prompts.send_message("b", "Go on", "owner")
    outbox.hold_or_release(world.server)
    assert held not in world.browser().get("/").text


def test_stop_cancels_the_task_of_a_child_that_exists_but_has_not_been_given_it(world):
    world.allow("spawn")
    world.source.spawn.return_value = SessionSeen(session="child", parent="a", title="Help")
    use(world, "spawn")
    outbox.flush(world.server)
    stopping.stop("a", "owner")
    prompts.send_message("a", "Forget that", "owner")
    outbox.flush(world.server)
    assert [message.state for message in world.messages("child")] == ["cancelled"]
    assert "did not start" in world.messages("a", kind="note")[0].text
    assert not world.messages("a", kind="result")
