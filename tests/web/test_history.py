import csv
import gzip
import io
from itertools import count

import pytest

from inbox import clock, events
from inbox.control import stopping
from inbox.decisions import decide
from inbox.models import InboxItem, Message
from inbox.talk import messages
from inbox.web import spreadsheet

pytest_plugins = ["tests.world"]


def settle(world, request, command, action="allow", by="ann"):
    world.ask("a", request, command)
    decide.decide(request, action, by)


def exported(world, **filters):
    text = world.browser().get("/history/decisions.csv", filters).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", '=1,"2"'])
def test_what_a_spreadsheet_would_run_stays_text(world, text):
    world.start("a", title=text)
    settle(world, "per_1", text)
    [row] = exported(world)
    assert row["request"] == row["session"] == f"'{text}"


def test_the_export_keeps_to_the_filters(world):
    world.start("a")
    settle(world, "per_1", "touch a")
    settle(world, "per_2", "touch b", "deny", "bob")
    for filters in ({"state": "Denied"}, {"by": "Bob"}):
        assert [(row["request"], row["by"]) for row in exported(world, **filters)] == [("touch b", "bob")]
    assert exported(world, project="/billing") == exported(world, kind="question") == []


def test_a_long_export_is_whole_and_newest_first(world, monkeypatch):
    monkeypatch.setattr(clock, "now", count(clock.now()).__next__)
    monkeypatch.setattr(spreadsheet, "ROWS_AT_ONCE", 2)
    world.start("a")
    for name in "vwxyz":
        settle(world, f"per_{name}", f"touch {name}")
    assert [row["request"] for row in exported(world)] == [f"touch {name}" for name in "zyxwv"]
    plain, packed = (
        world.browser().get("/history/decisions.csv", headers={"Accept-Encoding": e}) for e in ("", "gzip")
    )
    assert (packed["Content-Encoding"], gzip.decompress(packed.content)) == ("gzip", plain.content)


@pytest.mark.parametrize(
    ("action", "reach"),
    [
        ("always", "always for touch *"),
        ("allow_call", "grant for this exact call"),
        ("deny_and_stop", "ending its run"),
    ],
)
def test_a_decision_that_reaches_past_its_request_is_recorded_so(world, action, reach):
    world.start("a")
    settle(world, "per_1", "touch a", action)
    assert reach in exported(world)[0]["reach"]
    assert reach in world.browser().get("/history/").text


def test_a_request_that_a_stop_ended_names_who_stopped_it(world):
    world.start("a")
    world.start("child", "a")
    world.ask("child", "per_1")
    world.tell(events.RequestSeen(session="a", id="frm_1", kind="question"))
    stopping.stop("a", "ann")
    world.run("child", "stopped")
    world.tell(events.RequestSettled(session="a", id="frm_1", state="dismissed"))
    assert [(row["outcome"], row["why"]) for row in exported(world)] == [
        ("expired", "its session was stopped by ann")
    ] * 2


def test_the_export_holds_the_wording_that_was_really_sent(world):
    world.start("a")
    world.start("b")
    messages.send("a", "b", "Drop the table")
    decide.decide(InboxItem.objects.get().id, "allow", "ann", "=Keep it")
    (row,) = exported(world)
    assert (row["request"], row["edited to"], row["edited from"]) == ("'=Keep it", "'=Keep it", "Drop the table")


def test_an_ask_names_who_let_it_through_as_well_as_who_answered(world):
    world.start("a")
    world.start("b", title="Billing")
    messages.ask("a", "b", "Which port?")
    decide.decide(id := InboxItem.objects.get().id, "allow", "ann")
    Message.objects.update(state="delivered")
    messages.answer("b", id, "80")
    rows = {(row["outcome"], row["by"], row["let through by"]) for row in exported(world)}
    assert rows == {("allowed", "ann", "ann"), ("answered", "Billing", "ann")}
    assert "Let through by ann. Answered by Billing." in world.browser().get("/history/").text


def test_a_blank_answer_keeps_its_place(world):
    world.start("a")
    world.tell(events.RequestSeen(session="a", id="que_1", kind="question", questions=[{"text": "Which?"}] * 3))
    world.tell(events.RequestSettled(session="a", id="que_1", state="answered", answers=[["red"], [], ["S", "L"]]))
    assert exported(world)[0]["answer"] == "red; (blank); S, L"


def test_news_is_what_ended_or_was_settled_since_the_last_look_from_any_browser(world, monkeypatch):
    # Ahead of the real clock, which still dates the sign-ins.
    monkeypatch.setattr(clock, "now", count(clock.now() + clock.HOUR).__next__)
    desk, phone = world.browser(), world.browser()
    world.start("a")
    settle(world, "per_1", "touch a")
    assert "No tree has ended. 1 item settled" in desk.get("/history/").text
    assert "No tree has ended. 0 items settled" in phone.get("/history/").text
    world.run("a", "failed")
    assert "No tree has ended" not in desk.get("/history/").text
    assert "No tree has ended" in desk.get("/history/").text


@pytest.mark.parametrize("name", ["since", "page"])
@pytest.mark.parametrize("value", ["9" * 15, "-1", "x"])
def test_a_mistyped_address_still_shows_the_page(world, name, value):
    assert world.browser().get("/history/", {name: value}).status_code == 200


def test_a_decision_is_filed_under_the_project_that_its_session_turns_out_to_have(world):
    asked = events.RequestSeen(session="b", id="per_2", kind="permission")
    allowed = events.RequestSettled(session="b", id="per_2", state="allowed")
    world.tell(asked, allowed, events.SessionSeen(session="b", title="b", project="/shop"))
    world.run("a", "working")
    settle(world, "per_1", "touch a")
    world.start("a")
    assert {row["session id"] for row in exported(world, project="/shop")} == {"a", "b"}
    world.start("a", project="/billing")
    assert {row["session id"]: row["project"] for row in exported(world)} == {"a": "/billing", "b": "/shop"}
