"""A transcript links each call of an agent tool to the session that it wrote to, whatever the call printed."""

import pytest

from inbox.queries import recipients
from inbox.talk import messages

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def sessions(world):
    world.allow("ask", "send")
    for id in "abc":
        world.start(id, title=f"Team {id}")
    world.start("child", "a")


def recipient(world, caller, tool, status="completed", **arguments):
    key = f"{tool}-{status}-{arguments.get('session')}"
    world.call(caller, key, name=f"site_{tool}", input=arguments, status=status, text="It is for session wrong.")
    entry = world.entry(caller, key)
    return recipients.of_calls(world.session(caller), [entry]).get(entry.id)


def test_one_text_sent_to_two_sessions_links_to_each(world):
    for target in "bc":
        messages.send("a", target, "Deploying")
    assert [recipient(world, "a", "send", session=target, message="Deploying") for target in "bc"] == ["b", "c"]
    assert '<a href="/sessions/c/">Team c</a>' in world.browser().get("/sessions/a/").text


def test_a_question_by_title_its_answer_and_a_report_are_linked_and_a_refused_call_is_not(world):
    ask_id = messages.ask("a", "Team b", " Which port? ").ask_id
    assert recipient(world, "a", "ask", session="Team b", question=" Which port? ") == "b"
    assert recipient(world, "a", "ask", "failed", session="Team b", question="Which port?") is None
    assert recipient(world, "b", "answer", replyTo=ask_id, answer="80") == "a"
    assert recipient(world, "child", "send_message_to_parent", message="Half way") == "a"
