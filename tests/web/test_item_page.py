"""An item's own page shows that item alone, in any state."""

import re

from django.utils.html import strip_tags

from inbox import events
from inbox.decisions import decide
from inbox.notifications import notices
from inbox.queries import site, trees
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


def main_of(world, id):
    response = world.browser().get(f"/inbox/{id}/")
    assert response.status_code == 200
    return response.text.partition("<main")[2].partition("</main>")[0]


def words_of(html):
    return " ".join(strip_tags(html).split())


def test_a_notification_links_to_a_page_with_no_other_request_on_it(world):
    world.start("root")
    world.start("twin", "root")
    world.ask("root", "other", "rm -rf build")
    world.ask("root", "linked", "touch a")
    world.ask("twin", "same", "touch a")

    assert notices.waiting(world.item("linked"), trees.with_ancestors(["root"])).path == "/inbox/linked/"
    page = main_of(world, "linked")
    assert re.findall(r'data-item="(\w+)"', page) == ["linked"]
    assert "touch a" in page
    assert "rm -rf" not in page and "Allow all" not in page
    assert "Deny this and 1 other" in page


def test_a_settled_request_shows_what_was_asked_and_who_decided_it_and_why(world):
    world.start("root")
    world.ask("root", "linked", "touch a")
    decide.decide("linked", "deny", "ada", "Not <b>there</b>")
    world.ask("root", "other", "rm -rf build")

    page = main_of(world, "linked")
    assert "touch a" in words_of(page)
    assert "Denied by ada: Not &lt;b&gt;there&lt;/b&gt;." in page
    assert "<button" not in page and "rm -rf" not in page


def test_a_settled_form_shows_each_question_with_its_answer(world):
    world.start("root")
    questions = [events.Question(key=key, text=f"Which {key}?") for key in ("size", "drink")]
    world.tell(events.RequestSeen(session="root", id="form", kind="question", questions=questions))
    decide.decide("form", "answer", "ada", answers=[[], ["tea"]])

    assert "Which size? (blank) Which drink? tea Answered by ada." in words_of(main_of(world, "form"))


def test_the_record_outlives_its_session(world):
    world.start("root")
    world.ask("root", "linked", "touch a")
    world.tell(events.SessionDeleted(session="root"))

    page = words_of(main_of(world, "linked"))
    assert "touch a" in page and "Expired" in page


def test_an_open_page_gets_the_record_in_place_of_the_card(world):
    world.start("root")
    world.ask("root", "linked")
    before = site.current().revision
    decide.decide("linked", "allow", "ada")

    frame = Page("item", item_id="linked").since(before, "inbox")
    assert "item-linked" in frame.notes["settled"]
    assert "Allowed by ada." in frame.parts["settled-item"].html


def test_an_unknown_item_is_not_found(world):
    assert world.browser().get("/inbox/nothing/").status_code == 404
