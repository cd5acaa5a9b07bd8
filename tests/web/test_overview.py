"""The overview's groups, counts, folds and rows, as the server draws them."""

import re
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps

from inbox import clock, events
from inbox.models import Session
from inbox.sync import backfill, servers
from inbox.web.live.page import Page

pytest_plugins = ["tests.world"]


def parts(finished=20):
    return Page("overview", finished=finished).fresh().parts


def words(part):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", part.html)).split())


def listed(slot, finished=20):
    found = sorted((part.order, part.id) for part in parts(finished).values() if part.slot == slot)
    return [id.removeprefix("node-") for _, id in found]


def counts(finished=20):
    return [words(part) for id, part in parts(finished).items() if id.startswith("number-")]


def row(id):
    return words(parts()[f"node-{id}"])


def say(world, id, key, text, **fields):
    world.tell(events.EntrySeen(session=id, key=key, kind="text", text=text, **fields))


def test_trees_of_all_projects_are_grouped_and_counted_by_what_they_need(world):
    for number, id in enumerate(("asking", "working", "done", "broken", "seen")):
        world.start(id, project=f"/project{number}", created_at=number + 1)
    world.start("child", "asking")
    world.ask("child", "per_1")
    world.run("done", "idle")
    world.run("seen", "idle")
    world.run("broken", "failed")
    backfill.mark_opened("seen")

    assert listed("roots-active") == ["asking", "working"]
    assert sorted(listed("roots-turn")) == ["broken", "done"]
    assert listed("roots-ended") == ["seen"]
    assert counts() == ["1 needs you", "1 working", "2 your turn", "1 failed"]

    servers.record_down(world.server.id, "It is down.")
    assert counts()[:2] == ["0 need you", "0 working"]


def test_a_turn_is_listed_however_many_trees_ended_after_it_and_counted_past_the_list(world):
    now = clock.now()
    for number in range(5):
        world.start(f"tree{number}")
        world.tell(events.StateSeen(session=f"tree{number}", state="idle", at=now + (number + 1) * clock.HOUR))
    assert (listed("roots-turn", 2), counts(2)[2]) == (["tree4", "tree3"], "5 your turn")

    for number in range(1, 5):
        backfill.mark_opened(f"tree{number}")
    assert (listed("roots-turn", 2), listed("roots-ended", 2)) == (["tree0"], ["tree4", "tree3"])


def test_an_unknown_filter_is_refused_with_the_known_ones(world):
    response = world.browser().get("/?show=everything")
    assert response.status_code == 422
    assert "waiting, working, turn, failed" in response.text


def test_a_fold_counts_what_it_hides_which_is_never_a_branch_that_waits(world):
    world.start("root")
    for number in range(22):
        world.start(f"child{number}", "root")
    world.start("grandchild", "child21")
    world.ask("grandchild", "per_1")
    for id, state in (("child5", "idle"), ("child6", "idle"), ("child7", "failed")):
        world.run(id, state)

    assert row("root").endswith("18 more: 15 working, 2 finished, 1 failed")
    assert "more:" not in Page("session", "root").fresh().parts["node-root"].html


def test_an_upgrade_counts_the_busy_children_of_trees_that_are_running(world):
    world.start("root")
    for id in ("busy", "asking", "ended", "lead"):
        world.start(id, "root")
    world.start("deep", "lead")
    world.ask("asking", "per_1")
    world.run("ended", "idle")
    Session.objects.update(busy_children=0)

    import_module("inbox.migrations.0023_overview").count_busy_children(apps, None)
    assert dict(Session.objects.filter(busy_children__gt=0).values_list("id", "busy_children")) == {
        "root": 2,
        "lead": 1,
    }


@pytest.mark.parametrize(("children", "is_folded"), [(4, False), (5, True)])
def test_a_fan_out_further_down_folds_where_it_is(world, children, is_folded):
    world.start("root")
    world.start("lead", "root")
    for number in range(children):
        world.start(f"child{number}", "lead")
    assert "more:" not in row("root")
    assert row("lead").endswith("5 more: 5 working") == is_folded


def test_a_row_says_its_request_or_else_its_call_or_else_its_words(world):
    world.start("a")
    now = clock.now()
    say(world, "a", "text", "I read it. The rate is `<applied>` twice, so", status="running", at=now + 1)
    assert "The rate is <applied> twice, so" in row("a")
    assert "I read it" not in row("a")
    assert "<applied>" not in parts()["node-a"].html

    world.ask("a", "per_1", "touch first")
    world.call("a", "later", input={"command": "ls later"}, at=now + clock.HOUR)
    assert re.search("needs you .*touch first", row("a"))

    world.tell(events.RequestSettled(session="a", id="per_1", state="allowed"))
    assert "ls later" in row("a")

    for key in ("per_1", "later"):
        world.call("a", key, status="completed")
    assert "twice" not in row("a")


def test_a_subagents_words_stay_off_its_parents_page(world):
    world.start("root")
    world.start("child", "root")
    say(world, "child", "text", "Private musings")
    assert "Private musings" in row("child")
    assert "Private musings" not in world.browser().get("/sessions/root/").text


def test_a_finished_tree_shows_the_last_paragraph_of_its_last_run(world):
    world.start("a")
    say(world, "a", "text", "I did a lot.\n\nAll is green. Shall I deploy?\n\n---\n")
    world.run("a", "idle")
    assert "All is green. Shall I deploy?" in row("a")
    assert "a lot" not in row("a")

    backfill.mark_opened("a")
    assert "All is green. Shall I deploy?" in row("a")

    for state in ("working", "idle"):
        world.tell(events.StateSeen(session="a", state=state, at=clock.now() + clock.HOUR))
    assert "deploy" not in row("a")
