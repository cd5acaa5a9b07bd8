"""Whom an agent may address, and how many questions it may have open."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox import clock
from inbox.decisions import decide
from inbox.events import EntrySeen, SessionDeleted
from inbox.models import InboxItem, Message
from inbox.refusals import Refusal
from inbox.sync import outbox
from inbox.talk import asks, messages, policies

pytest_plugins = ["tests.world"]


@pytest.fixture(autouse=True)
def sessions(world):
    world.start("ses_a", title="Asker")
    world.start("ses_b", title="Backend")
    world.start("ses_a1", "ses_a", title="Own child")
    world.start("ses_b1", "ses_b", title="Backend")
    world.start("ses_old", title="Old", archived=True)
    world.start("ses_far", title="Backend", project="/other")
    world.start("ses_secret", title="Secret", project="/other", archived=True)


def ask(question="Which port?", target="ses_b"):
    return messages.ask("ses_a", target, question).ask_id


def refused(action, *args):
    before = list(Message.objects.values()), list(InboxItem.objects.values())
    with pytest.raises(Refusal) as refusal:
        action(*args)
    assert (list(Message.objects.values()), list(InboxItem.objects.values())) == before
    return str(refusal.value)


@pytest.mark.parametrize(
    ("action", "caller", "target", "why"),
    [
        (messages.ask, "ses_a", "ses_a", "your own session"),
        (messages.ask, "ses_a", "Asker", "your own session"),
        (messages.ask, "ses_a1", "ses_b", "site_send_message_to_parent"),
        (messages.ask, "ses_a", "ses_a1", "is a subagent"),
        (messages.ask, "ses_a", "ses_b1", "is a subagent"),
        (messages.ask, "ses_a", "ses_old", "archived"),
        (messages.ask, "ses_a", "Old", "archived"),
        (messages.send, "ses_a", "ses_a", "your own session"),
        (messages.send, "ses_a", "ses_old", "archived"),
        (messages.send, "ses_a", "ses_b1", "another tree"),
        (messages.send, "ses_a1", "ses_b", "another tree"),
    ],
)
def test_a_session_out_of_reach_is_refused_with_the_reason(action, caller, target, why):
    assert why in refused(action, caller, target, "Hello")


@pytest.mark.parametrize("action", [messages.ask, messages.send])
def test_a_guess_reaches_nobody_and_reads_the_same_as_another_projects_session(world, action):
    world.start("ses_gone")
    world.tell(SessionDeleted(session="ses_gone"))
    guesses = ["current", "sesh", "ses", "", " ", "ses_made_up", "backend", "Back", "%", "Backen_", "ses_gone"]
    (words,) = {refused(action, "ses_a", name, "Hello") for name in [*guesses, "ses_far", "ses_secret", "Secret"]}
    assert "Pass one of these ids" in words
    assert set(re.findall(r"ses_\w+", words)) == ({"ses_b"} if action is messages.ask else {"ses_b", "ses_a1"})


def test_a_title_is_matched_exactly_and_only_among_those_who_can_be_asked(world):
    titles = {"100%": "ses_1", "100 percent": "ses_2", "a_b": "ses_3", "axb": "ses_4"}
    for title, id in titles.items():
        world.start(id, title=title)
    for title, id in (titles | {"Backend": "ses_b"}).items():
        assert world.item(ask(target=title)).detail["target_id"] == id


@pytest.mark.sqlite
def test_a_title_is_looked_up_without_walking_the_project():
    with CaptureQueriesContext(connection) as queries:
        ask(target="Backend")
    (sql,) = (query["sql"] for query in queries if "\"title\" = 'Backend'" in query["sql"])
    with connection.cursor() as cursor:
        assert "session_titles" in str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())


@pytest.mark.parametrize("count", [2, 10, 11])
def test_equal_titles_are_refused_with_up_to_ten_candidates(world, count):
    for n in range(count):
        world.start(f"ses_twin{n}", title="Twin")
    words = refused(ask, "Which?", "Twin")
    assert (len(set(re.findall(r"ses_twin\d+", words))), "among others" in words) == (min(count, 10), count > 10)


def test_each_text_holds_from_one_to_4000_characters(world):
    world.allow("ask")
    calls = [(messages.answer, "ses_b", ask()), (messages.ask, "ses_a", "ses_b"), (messages.send, "ses_a", "ses_b")]
    for call in [*calls, (messages.report, "ses_a1")]:
        assert "limit is 4,000" in refused(*call, "é" * 4001)
        assert "empty" in refused(*call, " \n")
        call[0](*call[1:], "é" * 4000)


@pytest.mark.parametrize("state", ["held", "queued", "delivered", "seen"])
def test_a_pair_holds_three_different_questions_however_far_they_have_got(world, state):
    if state != "held":
        world.allow("ask")
    for n in range(3):
        ask(f"Question {n}?")
        if state in ("delivered", "seen"):
            outbox.flush(world.server)
        if state == "seen":
            (message,) = world.messages("ses_b", state="delivered")
            world.tell(EntrySeen(session="ses_b", key=message.id, kind="note", text=message.text))
            world.tell(EntrySeen(session="ses_b", key=f"step{n}", kind="step", after=message.id))
        assert "asked that already" in refused(ask, f" question  {n}? ")
    assert [message.state for message in world.messages("ses_b")] == [state] * 3
    assert "3 unanswered" in refused(ask, "A fourth?")
    world.start("ses_c")
    ask("Question 0?", "ses_c")
    messages.ask("ses_b", "ses_a", "Question 0?")


@pytest.mark.parametrize("end", ["expired", "declined", "dismissed"])
def test_an_ask_that_ends_unanswered_frees_its_slot_and_tells_the_asker_without_waking_it(world, end):
    first, second, _ = (ask(f"Question {n}?") for n in range(3))
    if end == "expired":
        InboxItem.objects.filter(id=first).update(created_at=clock.now() - clock.DAY - 1)
        InboxItem.objects.filter(id=second).update(created_at=clock.now() - clock.DAY + clock.MINUTE)
        asks.sweep()
    else:
        for action in ["deny"] if end == "declined" else ["allow", "dismiss"]:
            decide.decide(first, action, "owner")
    (note,) = world.messages("ses_a")
    assert (first in note.text, end in note.text, note.wake) == (True, True, False)
    assert world.messages("ses_b", item_id=first)[0].state in ("cancelled", "declined")
    refused(messages.answer, "ses_b", first, "Late")
    ask("Question 0?")


def test_an_overdue_ask_is_over_even_before_the_sweep(world):
    world.allow("ask")
    first = ask()
    InboxItem.objects.update(created_at=clock.now() - clock.DAY - 1)
    assert "expired" in refused(messages.answer, "ses_b", first, "Late")
    ask()
    assert world.item(first).state == "expired"


def test_only_the_target_answers_a_real_ask_and_only_once(world):
    id = ask()
    world.ask("ses_b", "per_1")
    messages.send("ses_a", "ses_b", "Hello")
    for reply_to in (id, "ask_forged", "", "per_1", InboxItem.objects.get(kind="message").id):
        assert "No question to you" in refused(messages.answer, "ses_b", reply_to, "80")
    decide.decide(id, "allow", "owner")
    for other in ("ses_a", "ses_b1", "ses_far"):
        assert "No question to you" in refused(messages.answer, other, id, "80")
    policies.set_policies("/shop", {"ask": "deny", "send": "deny"}, "owner")
    messages.answer("ses_b", id, "80")
    assert "answered already" in refused(messages.answer, "ses_b", id, "81")
    assert [(m.text, m.state, m.wake) for m in world.messages("ses_a")] == [("80", "queued", False)]


@pytest.mark.parametrize("delivered", [False, True])
def test_a_persons_answer_wakes_the_asker_and_closes_the_question(world, delivered):
    id = ask()
    if delivered:
        decide.decide(id, "allow", "owner")
        outbox.flush(world.server)
    decide.decide(id, "answer", "owner", "80")
    assert world.messages("ses_b")[0].state == ("delivered" if delivered else "cancelled")
    assert [(m.text, m.author, m.sender_id, m.wake) for m in world.messages("ses_a")] == [("80", "owner", "", True)]
    assert "answered by the user" in refused(messages.answer, "ses_b", id, "81")


@pytest.mark.django_db(transaction=True)
def test_of_answers_that_race_exactly_one_is_taken(world):
    world.allow("ask")
    start = Barrier(3)

    def answer(id, text):
        start.wait(10)
        try:
            decide.decide(id, "answer", "owner", text) if text == "person" else messages.answer("ses_b", id, text)
            return text
        except Refusal:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        for _ in range(10):
            id = ask()
            (winner,) = filter(None, pool.map(answer, [id] * 3, ["one", "two", "person"]))
            assert [message.text for message in world.messages("ses_a", item_id=id)] == [winner]
