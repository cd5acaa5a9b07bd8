"""A part that cannot be drawn costs only itself, and a card that nobody has seen can only be refused."""

import re
from unittest.mock import Mock

import pytest

from inbox import events, limits
from inbox.web.live import frames
from inbox.web.live.page import Page
from inbox.web.templating import macros

pytest_plugins = ["tests.world"]


@pytest.fixture
def breaks(world, monkeypatch):
    """Makes a macro fail for the first of its arguments that the test names."""
    monkeypatch.setattr(frames, "report_failure", Mock(), raising=False)

    def break_macro(template, name, is_victim):
        original = getattr(macros(template), name)

        def macro(first, *rest):
            if is_victim(first):
                raise RecursionError
            return original(first, *rest)

        monkeypatch.setattr(macros(template), name, macro)

    return break_macro


def actions(html):
    return set(re.findall(r'name="action" value="(\w+)"', html))


def test_a_card_that_fails_can_only_be_denied_and_costs_no_other(world, breaks):
    for id in ("broken", "sound"):
        world.start(id)
        world.ask(id, f"{id}-request")
    breaks("cards", "card", lambda item: item.id == "broken-request")
    parts = Page("inbox").fresh().parts
    assert actions(parts["item-broken-request"].html) == {"deny"}
    assert "allow" in actions(parts["item-sound-request"].html)
    frames.report_failure.assert_called_once_with("item-broken-request")
    browser = world.browser()
    for path in ("/", "/inbox/", "/inbox/broken-request/", "/sessions/broken/"):
        assert "could not be shown" in browser.get(path).text
    browser.post("/inbox/broken-request/decide/", {"action": "deny"})
    assert world.item("broken-request").state == "denied"


def test_a_row_that_fails_keeps_its_link_and_its_subagents(world, breaks):
    world.start("root")
    world.start("child", "root")
    breaks("trees", "node", lambda session: session.id == "root")
    page = world.browser().get("/").text
    assert "This row could not be shown" in page
    assert 'href="/sessions/root/"' in page
    assert 'href="/sessions/child/"' in page


def test_an_entry_that_fails_costs_no_other_in_a_live_update(world, breaks):
    world.start("root")
    page = Page("session", "root")
    revision = page.fresh().revision
    world.tell(
        *(events.EntrySeen(session="root", key=key, kind="text", text=f"{key} words") for key in ("bad", "good"))
    )
    breaks("transcript", "entry", lambda entry: entry.key == "bad")
    update = page.since(revision, "trees").json()
    assert "good words" in update
    assert "could not be shown" in update


def test_a_card_with_thousands_of_options_is_drawn_once_and_answered_on_its_own_page(world, monkeypatch):
    monkeypatch.setattr(limits, "PART_CHARACTERS", 50_000, raising=False)
    world.start("root")
    question = events.Question(text="Which?", options=[{"label": f"Option {number}"} for number in range(2000)])
    world.tell(events.RequestSeen(session="root", id="form", kind="question", questions=[question]))
    monkeypatch.setattr(macros("cards"), "card", card := Mock(wraps=macros("cards").card))
    for _ in range(2):
        html = Page("inbox").fresh().parts["item-form"].html
        assert actions(html) == {"dismiss"}
        assert 'href="/inbox/form/"' in html
    assert card.call_count == 1
    assert "Option 1999" in world.browser().get("/inbox/form/").text
