from hypothesis import given
from hypothesis import strategies as st

from inbox import clock
from inbox.events import EntrySeen, RequestSeen
from inbox.models import InboxItem, Message, Session
from inbox.queries import timeline
from inbox.talk import messages
from inbox.web.waterfall import Waterfall

pytest_plugins = ["tests.world"]

START = 1_700_000_000_000
SPANS = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)).map(lambda ends: tuple(sorted(ends))))


def spend(world, id, key, kind, start, end, **fields):
    world.tell(EntrySeen(session=id, key=key, kind=kind, at=START + start, ended_at=START + end, **fields))


@given(st.fixed_dictionaries(dict.fromkeys(timeline.KINDS, SPANS)))
def test_each_moment_of_a_lane_counts_once(spans):
    moments = {moment for some in spans.values() for span in some for moment in range(*span)}
    assert sum(map(timeline.Lane(Session(), spans).time_in, timeline.KINDS)) == len(moments)


def test_time_goes_to_what_was_really_happening(world):
    world.start("root")
    world.start("child", "root")
    spend(world, "root", "step", "step", 0, 10_000)
    spend(world, "root", "task", "call", 1000, 9000, child="child")
    spend(world, "child", "step", "step", 1500, 9000)
    spend(world, "child", "shell", "call", 2000, 9000)
    world.tell(RequestSeen(session="child", id="per_1", kind="permission"))
    InboxItem.objects.update(created_at=START + 2000, decided_at=START + 6000)
    messages.report("child", "Half done.")
    Message.objects.update(state="seen", created_at=START + 7000)
    chart = Waterfall(timeline.of_tree("root"))
    assert chart.busy == 10_000
    assert chart.totals == {"model": 2500, "child": 8000, "tool": 3000, "unknown": 0, "person": 4000}
    assert chart.links() == [("delegation", "M100.0 0.5V1.5H150.0", "child"), ("message", "M700.0 1.5V0.5", "child")]


def test_a_night_in_which_nothing_ran_is_squeezed(world):
    world.start("root")
    spend(world, "root", "1", "step", 0, 1000)
    spend(world, "root", "2", "step", clock.DAY, clock.DAY + 1000)
    chart = Waterfall(timeline.of_tree("root"))
    [(_, width, lasted)] = chart.pauses()
    assert (chart.busy, lasted) == (2000, clock.DAY - 1000)
    assert width < 25


def test_a_tree_that_has_done_nothing_has_a_timeline(world):
    world.start("root")
    assert world.browser().get("/sessions/root/timeline/").status_code == 200
