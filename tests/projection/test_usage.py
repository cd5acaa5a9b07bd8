"""Each reply's tokens count once, and the ledger always adds up to the sessions."""

from datetime import UTC, datetime

import genai_prices
import pytest

from inbox import clock, sources
from inbox.events import EntriesRemoved, EntrySeen, SessionDeleted, SessionSeen, Tokens, TranscriptOutdated
from inbox.lib import prices
from inbox.models import Session
from inbox.queries import usage
from inbox.sync.context_limits import LimitFinder
from inbox.upkeep import pruning

pytest_plugins = ["tests.world"]

SONNET = "anthropic/claude-sonnet-4-5"
# At $3 and $15 for a million tokens.
REPLY_PRICE = 0.0045
MONDAY = int(datetime(2025, 12, 1, 12, tzinfo=UTC).timestamp()) * 1000


def replies(count):
    return Tokens(input=1000 * count, output=100 * count)


def step(day, session="a", **fields):
    fields = {"name": SONNET, "tokens": replies(1), "at": MONDAY + day * clock.DAY} | fields
    return EntrySeen(session=session, key=f"step{day}", kind="step", **fields)


def total(count, session="a", **fields):
    return SessionSeen(session=session, tokens=replies(count), **fields)


def dollars_by_day():
    return {day[-2:]: amounts.dollars for day, amounts in usage.by_day(usage.Period(), UTC, usage.Scope())}


def by(dimension):
    return dict(usage.by_dimension(dimension, usage.Period()))


@pytest.fixture
def tree(world):
    world.start("root", created_at=MONDAY)
    world.start("a", "root", created_at=MONDAY, model=SONNET)
    yield
    sessions = list(Session.objects.all())
    for dimension in ("project", "model", "source"):
        sums = by(dimension).values()
        assert sum(each.cost for each in sums) == pytest.approx(sum(each.cost for each in sessions))
        assert sum(each.estimate for each in sums) == pytest.approx(sum(each.estimate for each in sessions))
        assert sum(each.token_count for each in sums) == sum(each.tokens.token_count for each in sessions)


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-opus-4-1", "gpt-5", "gemini-2.5-pro"])
@pytest.mark.parametrize("cached", [0, 5000, 300_000])
def test_an_estimate_is_what_the_library_calculates(model, cached):
    given = genai_prices.Usage(
        input_tokens=1200 + cached, output_tokens=70, cache_read_tokens=cached, cache_write_tokens=200
    )
    estimate = prices.estimate(f"some-gateway/{model}", (1000, 70, cached, 200), clock.now(), one_reply=True)
    assert estimate == pytest.approx(float(genai_prices.calc_price(given, model).total_price))


def test_a_repeat_adds_nothing_and_a_reply_that_grows_adds_the_difference(world, tree):
    world.tell(step(0, tokens=Tokens(input=1000, output=1)))
    for _ in range(2):
        world.tell(total(1), step(0), step(0, tokens=Tokens(input=1000, output=1)))
    session = world.session("a")
    assert (session.tokens.tokens, session.cost, session.estimated_cost) == ((1000, 100, 0, 0), 0, REPLY_PRICE)
    assert world.session("root").tree_estimated_cost == REPLY_PRICE


def test_a_reported_cost_replaces_the_estimate(world, tree):
    world.tell(step(0))
    world.tell(step(0, cost=2), step(1))
    assert (world.session("a").cost, world.session("a").estimated_cost) == (2, REPLY_PRICE)


def test_a_cost_that_comes_only_as_a_total_is_not_estimated_as_well(world, tree):
    world.tell(step(0))
    world.tell(step(1), SessionSeen(session="a", cost=2), step(2))
    session = world.session("a")
    assert (session.cost, session.estimated_cost, session.tokens.input) == (2, 0, 3000)


@pytest.mark.parametrize("model", ["acme/homemade", "ollama/deepseek-r1"])
def test_a_model_with_no_price_has_an_unknown_cost(world, tree, model):
    world.tell(step(0, name=model))
    assert world.session("a").estimated_cost is None
    assert world.session("root").tree_estimated_cost is None
    assert "1.1k tokens" in world.browser().get("/sessions/a/").text


def test_a_total_moves_to_the_days_and_models_of_its_steps_as_they_load(world, tree):
    world.tell(total(3, cost=6, updated_at=MONDAY + 2 * clock.DAY))
    assert dollars_by_day() == {"03": 6}
    world.tell(step(1, cost=2, name="other"))
    world.tell(step(0, cost=1))
    assert dollars_by_day() == {"01": 1, "02": 2, "03": 3}
    assert {model: amounts.cost for model, amounts in by("model").items()} == {SONNET: 4, "other": 2}


@pytest.mark.parametrize("order", [1, -1], ids=["step first", "total first"])
@pytest.mark.parametrize("has_tallies", [True, False], ids=["new", "upgraded"])
def test_a_new_step_leaves_earlier_spending_on_its_own_day(world, tree, order, has_tallies):
    world.tell(SessionSeen(session="a", cost=10, updated_at=MONDAY))
    if not has_tallies:
        Session.objects.update(tallies={})
    for day in (1, 2):
        later = SessionSeen(session="a", cost=10 + 3 * day, updated_at=MONDAY + day * clock.DAY)
        for event in [step(day, cost=3, tokens=None), later][::order]:
            world.tell(event)
    assert dollars_by_day() == {"01": 10, "02": 3, "03": 3}


def test_each_rise_of_a_total_belongs_to_its_own_day(world, tree):
    world.tell(*(SessionSeen(session="a", cost=3**day, updated_at=MONDAY + day * clock.DAY) for day in range(3)))
    assert dollars_by_day() == {"01": 1, "02": 2, "03": 6}


def test_a_total_of_tokens_keeps_its_price_when_the_model_changes(world, tree):
    world.tell(total(1))
    world.tell(total(2, model="anthropic/claude-opus-4-1"))
    assert world.session("a").estimated_cost == pytest.approx(REPLY_PRICE * 6)


def test_what_a_fork_copied_fills_its_context_but_is_not_its_own(world, tree):
    world.source.forks_copy_cost = True
    world.tell(total(2))
    world.tell(step(-1), step(-2, tokens=replies(1)))
    assert (world.session("a").tokens.token_count, world.session("a").context_tokens) == (0, 1100)
    world.tell(step(1), total(3))
    assert dollars_by_day() == {"02": REPLY_PRICE}


def test_undone_tokens_stay_counted(world, tree):
    world.tell(step(0), step(1), total(2))
    world.tell(EntriesRemoved(session="a", key="step1"), total(1))
    world.tell(step(2), total(2))
    assert world.session("a").tokens.input == 3000


def prune(world):
    world.run("a", "idle")
    world.run("root", "idle")
    assert pruning.prune(days=-1)[0] == 2


def delete_and_restore(world):
    world.tell(SessionDeleted(session="a"))
    assert dollars_by_day() == {"01": 1, "02": REPLY_PRICE}
    world.tell(TranscriptOutdated(session="a", updated_at=1), stamp=clock.stamp() + 1)


@pytest.mark.parametrize("remove", [prune, delete_and_restore])
def test_a_transcript_that_is_removed_and_loaded_again_counts_once(world, tree, remove):
    world.tell(step(0, cost=1), step(1))
    remove(world)
    world.tell(step(0, cost=1), step(1), step(2))
    assert dollars_by_day() == {"01": 1, "02": REPLY_PRICE, "03": REPLY_PRICE}


def test_spending_follows_a_session_into_its_project_and_its_tree(world, tree):
    world.tell(step(0, "late", cost=1), SessionSeen(session="late", cost=3, created_at=MONDAY))
    world.tell(SessionSeen(session="late", parent="root", project="/shop"), step(1, "late", cost=1))
    assert {project: amounts.cost for project, amounts in by("project").items()} == {"/shop": 3}
    ranking = usage.costliest_trees(usage.Period(), usage.Scope("project", "/shop"), 0, 10)
    assert [(root.id, amounts.cost) for root, amounts in ranking.trees] == [("root", 3)]


def test_the_context_is_the_latest_reply_and_its_limit_comes_from_the_source(world, tree):
    world.change_source(add=[sources.ContextLimits])
    world.source.context_limits.return_value = {SONNET: 150_000, "acme/small": 8000}
    finder = LimitFinder(world.server)
    world.tell(SessionSeen(session="a", directory="/shop", updated_at=clock.now()))
    world.tell(step(1, tokens=Tokens(input=2000, cache_read=120_000, output=1000)), step(0))
    finder.fill_in()
    assert "123k of 150k" in world.browser().get("/sessions/a/").text
    world.tell(SessionSeen(session="a", model="acme/small"))
    finder.fill_in()
    assert world.session("a").context_limit == 8000
