"""Messages that are undone in their source stay in the transcript, marked, and count for nothing else."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inbox import clock, sources
from inbox.events import EntriesRemoved, EntrySeen, SessionSeen
from inbox.queries import search, site
from inbox.sync import backfill
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


def turn(word, at, session="a"):
    return [
        EntrySeen(session=session, key=f"ask-{word}", kind="prompt", text=f"Count {word}", at=at),
        EntrySeen(session=session, key=f"step-{word}", kind="step", at=at + 1),
        EntrySeen(session=session, key=f"step-{word}/text", kind="text", text=f"Counted {word}", at=at + 2),
    ]


def undo(key, session="a"):
    return SessionSeen(session=session, undone_from=key)


def undone(world, session="a"):
    entries = world.program().get(f"/api/sessions/{session}/entries").json()["items"]
    return [entry["text"] for entry in entries if entry["undone"] and entry["text"]]


def found(word):
    return len(search.find(word)[0])


@pytest.fixture(autouse=True)
def three_turns(world):
    world.start("a")
    world.tell(*turn("apples", 10), *turn("pears", 20), *turn("plums", 30))


def test_an_undo_marks_its_message_and_all_after_it_and_a_redo_brings_them_back(world):
    world.tell(undo("ask-pears"))
    assert undone(world) == ["Count pears", "Counted pears", "Count plums", "Counted plums"]
    assert (world.session("a").last_words, found("apples"), found("pears")) == ("Counted apples", 2, 0)
    world.tell(undo("ask-plums"))
    assert (world.session("a").last_words, found("pears"), found("plums")) == ("Counted pears", 2, 0)
    world.tell(undo(""))
    assert (world.session("a").last_words, found("plums"), undone(world)) == ("Counted plums", 2, [])


def test_undoing_everything_leaves_no_last_words(world):
    world.tell(undo("ask-apples"))
    assert world.session("a").last_words == ""


def test_an_undo_may_begin_within_a_message(world):
    world.tell(undo("step-pears/text"))
    assert undone(world) == ["Counted pears", "Count plums", "Counted plums"]


@pytest.mark.parametrize("keys", [[None], ["ask-plums", "step-plums"]])
def test_what_was_removed_stays_undone_when_the_boundary_is_lifted(world, keys):
    removals = [EntriesRemoved(session="a", key=key) for key in keys]
    world.tell(undo("ask-plums"), *removals, undo(""))
    assert world.session("a").last_words == "Counted pears"
    world.tell(*turn("figs", 40))
    assert (undone(world), world.session("a").last_words) == (["Count plums", "Counted plums"], "Counted figs")


def test_a_reply_that_went_on_after_the_undone_prompt_stands(world):
    world.tell(EntrySeen(session="a", key="step-pears/more", kind="text", text="And quinces", at=31))
    world.tell(undo("ask-plums"))
    assert (undone(world), world.session("a").last_words) == (["Count plums", "Counted plums"], "And quinces")


def test_a_snapshot_from_before_the_undo_does_not_lift_it(world):
    asked_at = clock.stamp()
    world.tell(undo("ask-plums"))
    world.tell(SessionSeen(session="a", title="a", undone_from=""), stamp=asked_at)
    assert undone(world) == ["Count plums", "Counted plums"]


def test_the_order_in_which_we_hear_of_an_undo_and_its_entries_does_not_matter(world):
    sessions = (f"s{number}" for number in range(1000))

    @settings(max_examples=20, suppress_health_check=[HealthCheck.too_slow])
    @given(st.permutations(range(10)), st.integers(0, 10))
    def check(order, split):
        world.start(id := next(sessions))
        reported = [*turn("apples", 10, id), *turn("pears", 20, id), *turn("plums", 30, id), undo("ask-pears", id)]
        world.tell(*(reported[index] for index in order[:split]))
        world.tell(*(reported[index] for index in order[split:]))
        assert undone(world, id) == ["Count pears", "Counted pears", "Count plums", "Counted plums"]
        assert world.session(id).last_words == "Counted apples"

    check()


def test_what_a_whole_transcript_lacks_was_removed_unless_it_came_meanwhile(world):
    def pages(session):
        yield [(clock.stamp(), event) for event in turn("figs", 40)]
        world.tell(*turn("dates", 50))
        yield [(clock.stamp(), event) for event in turn("apples", 10)]

    world.source.transcript = pages
    backfill.load_transcript(world.server, world.session("a"))
    assert undone(world) == ["Count pears", "Counted pears", "Count plums", "Counted plums"]


def test_what_a_later_transcript_holds_again_stands_again(world):
    world.tell(EntriesRemoved(session="a", key="step-plums"))
    whole = [*turn("apples", 10), *turn("pears", 20), *turn("plums", 30)]
    world.source.transcript.return_value = [[(clock.stamp(), event) for event in whole]]
    backfill.load_transcript(world.server, world.session("a"))
    assert (undone(world), world.session("a").last_words) == ([], "Counted plums")


def test_a_transcript_that_breaks_off_removes_nothing(world):
    def pages(session):
        yield [(clock.stamp(), event) for event in turn("plums", 30)]
        raise sources.TryAgain("It answered 500.")

    world.source.transcript = pages
    with pytest.raises(sources.SourceError):
        backfill.load_transcript(world.server, world.session("a"))
    assert undone(world) == []


def test_an_open_page_is_sent_the_marks(world):
    page, since = Page("session", "a"), site.current().revision
    world.tell(undo("ask-plums"))
    entries = [part.html for part in page.since(since, *page.lanes).parts.values() if part.slot == "entries"]
    assert len(entries) == 3
    assert all(">undone<" in html for html in entries)
