"""Two projects whose folders have one name are told apart wherever a project is named."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.decisions import decide
from inbox.events import SessionSeen
from inbox.models.project import project_names
from inbox.notifications import notices
from inbox.queries import site
from inbox.safeguards import budgets
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


@pytest.mark.parametrize(
    "names",
    [
        {"/work/shop/api": "shop/api", "/work/billing/api": "billing/api", "/work/web": "web"},
        {"/a/src/api": "a/src/api", "/b/src/api": "b/src/api", "/c/api": "c/api"},
        {"api": "api", "/api": "/api", "/work/api": "work/api"},
        {"C:\\shop\\api": "shop/api", "/home/api": "home/api"},
        {"/": "/", "": "No project"},
    ],
)
def test_a_name_has_only_the_folders_that_tell_it_apart(names):
    assert project_names(names) == names


@given(st.sets(st.text("ab/\\", max_size=6)))
def test_no_two_projects_have_one_name(paths):
    assert len(set(project_names(paths).values())) == len(paths)


def test_every_page_and_notification_tells_them_apart(world):
    world.source.saved_rules.return_value = []
    world.start("a", title="Cart", project="/work/shop/api")
    world.start("child", "a", project="/work/shop/api")
    world.ask("a", "per_1")
    decide.decide("per_1", "allow", "ann")
    world.ask("child", "per_2")
    budgets.set_budget("5", "ann", project="/work/shop/api")
    world.start("b", project="/work/billing/api")
    world.start("c", project="/work/shop/api")

    browser = world.browser()
    paths = ["/", "/inbox/", "/history/", "/search/?q=cart", "/sessions/child/", "/sessions/a/timeline/"]
    for path in [*paths, "/rules/", "/settings/"]:
        text = re.sub(r"<[^>]*>", " ", browser.get(path).text)
        assert " shop/api" in text, path
        assert not re.search(r"\sapi\b", text), path
    assert notices.finished(world.session("c")).text.startswith("shop/api › ")
    assert notices.finished(world.session("b")).text.startswith("billing/api › ")


def test_an_open_page_renames_the_first_when_the_second_appears(world):
    world.start("a", project="/work/shop/api")
    world.ask("a", "per_1")
    page, since = Page("overview", finished=20), site.current().revision
    world.start("b", project="/work/billing/api")
    sent = page.since(since, *page.lanes).parts
    naming = {id: part for id, part in page.fresh().parts.items() if "shop/api<" in part.html}
    assert len(naming) == 2
    assert {id: sent.get(id) for id in naming} == naming


def test_a_session_that_moves_takes_the_name_of_its_new_project(world):
    world.start("a", project="/work/shop/api")
    world.start("b", project="/work/billing/api")
    world.tell(SessionSeen(session="a", project="/work/web"))
    assert world.session("a").project_name == "web"
