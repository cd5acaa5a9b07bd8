"""The Usage page and its API, today's total, and budgets that count estimates."""

from datetime import datetime

import pytest

from inbox import clock, limits
from inbox.decisions import decide
from inbox.events import EntrySeen, SessionSeen, Tokens
from inbox.models import Budget, InboxItem
from inbox.queries import site
from inbox.safeguards import budgets
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


def reply(world, session, at=None, model="claude-sonnet-4-5", **fields):
    """Its list price is $1.50."""
    at = int(datetime.fromisoformat(at).timestamp()) * 1000 if at else clock.now()
    fields |= {"name": model, "tokens": Tokens(output=100_000), "at": at}
    world.tell(EntrySeen(session=session, key=f"{at}{model}", kind="step", **fields))


def costs(world, **query):
    return {item["key"]: item["cost"] for item in world.program().get("/api/usage", query).json()["items"]}


@pytest.fixture
def spent(world):
    world.start("a", created_at=1, title="Ship the cart")
    world.start("b", created_at=1, title="Write the <post>", project="/blog")
    reply(world, "a", "2025-03-08T18:14Z", cost=1)
    reply(world, "a", "2025-03-08T18:15Z", cost=2)
    reply(world, "b", "2025-03-10T03:59Z", cost=4)
    reply(world, "b", "2025-03-10T04:00Z", cost=8)


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("UTC", {"2025-03-08": 3, "2025-03-10": 12}),
        ("Asia/Kathmandu", {"2025-03-08": 1, "2025-03-09": 2, "2025-03-10": 12}),
        # The clocks went forward on the 9th.
        ("America/New_York", {"2025-03-08": 3, "2025-03-09": 4, "2025-03-10": 8}),
    ],
)
def test_days_are_those_of_the_time_zone(world, spent, zone, expected):
    assert costs(world, by="day", zone=zone) == expected
    for day, cost in expected.items():
        assert costs(world, by="source", zone=zone, since=day, until=day) == {"opencode": cost}


def test_a_period_may_be_given_in_times(world, spent):
    assert costs(world, by="project", since="2025-03-08T18:15Z", until=1741579200000) == {"/blog": 4, "/shop": 2}


def test_reported_estimated_and_unpriced_are_kept_apart(world):
    world.start("a", created_at=1)
    reply(world, "a")
    reply(world, "a", model="homemade")
    items = world.program().get("/api/usage?by=model").json()["items"]
    assert [(item["key"], item["cost"], item["estimated_cost"], item["tokens"]["output"]) for item in items] == [
        ("claude-sonnet-4-5", 0, 1.5, 100_000),
        ("homemade", 0, None, 100_000),
    ]
    page = world.browser().get("/usage/").text
    assert "~$1.50+" in page
    assert "no price" in page


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/api/usage?by=colour", "by"),
        ("/api/usage?zone=../x", "not a time zone"),
        ("/api/usage?since=soon", "not a date"),
        ("/api/usage?until=9999-12-31", "not a date"),
        ("/api/usage?since=2025-02-01&until=2025-01-01", "after"),
        ("/usage/?since=soon", "Write a date"),
        ("/usage/?since=0001-01-01", "1970"),
        ("/usage/?since=2025-02-01&until=2025-01-01", "after its end"),
        ("/usage/?model=a&source=b", "only one"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(world, path, cause):
    response = world.program().get(path)
    assert response.status_code in (400, 422)
    assert cause in response.text


def test_the_page_leads_from_a_project_or_a_day_to_its_trees(world, spent):
    def trees(query, zone="UTC"):
        page = world.browser().get(f"/usage/?{query}", headers={"X-Sessionsite-Zone": zone}).text
        assert "<post>" not in page
        return sorted((id for id in "ab" if f"/sessions/{id}/" in page), key=lambda id: page.index(f"/sessions/{id}/"))

    assert trees("period=all") == ["b", "a"]
    assert trees("period=all&project=/shop") == ["a"]
    assert trees("since=2025-03-09&until=2025-03-09") == []
    assert trees("since=2025-03-09&until=2025-03-09", "America/New_York") == ["b"]


def test_the_page_says_when_it_has_not_ranked_every_tree(world, spent, monkeypatch):
    assert "latest trees" not in world.browser().get("/usage/?period=all").text
    monkeypatch.setattr(limits, "RANKED_LEDGER_LINES", 2)
    assert "latest trees" in world.browser().get("/usage/?period=all").text


def test_todays_total_is_sent_again_only_when_something_was_spent(world):
    overview = Page("overview")
    since = site.current().revision + 1
    world.start("a", created_at=1)
    assert "today-total" not in overview.since(since, "trees").parts
    world.tell(SessionSeen(session="a", cost=2.5))
    live = overview.since(since, "trees").parts["today-total"]
    assert ",2.5," in live.html
    assert live == overview.fresh().parts["today-total"]


def test_a_new_budget_counts_estimates_and_says_so(world):
    world.start("a", created_at=1)
    assert world.program().put("/api/trees/a/budget", {"amount": 1}, "application/json").json()["count_estimates"]
    reply(world, "a")
    assert world.session("a").stopped_at
    assert "an estimated $1.50" in InboxItem.objects.get().summary


def test_a_budget_that_ignores_estimates_goes_on_doing_so_and_says_what_it_cannot_see(world):
    world.start("a", created_at=1, title="Ship the cart")
    world.start("silent", "a")
    world.browser().post("/rules/budget/", {"session": "a", "amount": "2", "count_estimates": "false"})
    budgets.set_budget("1", "ada", session_id="a")
    since = site.current().revision
    reply(world, "a")
    reply(world, "a", model="homemade")
    assert not world.session("a").stopped_at
    unseen = world.program().get("/api/trees/a/budget").json()["blind_spots"]
    assert unseen == [
        "The budget does not count an estimated $1.50.",
        "The budget cannot see 100,000 tokens with no known price.",
        "The budget cannot see 1 session with no cost or tokens reported so far.",
    ]
    assert " ".join(unseen) in Page("session", "silent").since(since, "trees").parts["blind-spots"].html
    world.source.saved_rules.return_value = []
    assert "It cannot see all that" in world.browser().get("/rules/").text

    world.browser().post("/rules/budget/", {"session": "a", "amount": "1", "count_estimates": ["false", "true"]})
    assert Budget.objects.get().count_estimates
    assert world.session("a").stopped_at


def test_raising_a_budget_from_its_alert_keeps_its_setting(world):
    world.start("a", created_at=1)
    budgets.set_budget("1", "ada", project="/shop", count_estimates=False)
    reply(world, "a", cost=2)
    decide.decide(InboxItem.objects.get().id, "raise", "ada", "5")
    assert not Budget.objects.get(root_id="a").count_estimates
