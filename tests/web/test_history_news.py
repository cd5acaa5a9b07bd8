"""All that History lists is within reach."""

import html
import re

import pytest

from inbox import clock
from inbox.decisions import decide
from inbox.events import SessionSeen, StateSeen

pytest_plugins = ["tests.world"]


@pytest.fixture
def browser(world):
    """Signed in before 57 trees ended. The first of them to end failed."""
    signed_in, start = world.browser(), clock.now() + clock.SECOND
    for number in range(57):
        id, state = f"tree{number}", "idle" if number else "failed"
        world.tell(SessionSeen(session=id, title=id), StateSeen(session=id, state=state, at=start + number))
        world.tell(SessionSeen(session=id, updated_at=start + number))
    return signed_in


def listed(page):
    return re.findall(r">(tree\d+)</a>", page)


def test_ended_trees_are_counted_and_those_that_failed_come_first(browser):
    page = browser.get("/history/").text
    assert listed(page)[:3] == ["tree0", "tree56", "tree55"]
    assert "57 trees ended, of which 1 failed." in page


def test_every_ended_tree_is_within_reach_after_the_look_is_recorded(browser):
    first = browser.get("/history/").text
    [address] = re.findall(r'href="([^"]+)">Next', first)
    second = browser.get("/history/" + html.unescape(address)).text
    assert sorted(listed(first) + listed(second)) == sorted(f"tree{number}" for number in range(57))
    assert ">Next<" not in second


def test_a_decision_links_to_its_own_page(world):
    world.start("a")
    world.ask("a", "per_1", "touch a")
    decide.decide("per_1", "allow", "ann")
    assert '<a href="/inbox/per_1/"><code>touch a</code></a>' in world.browser().get("/history/").text
