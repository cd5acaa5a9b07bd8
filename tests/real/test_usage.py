"""Tokens and spend, beside OpenCode's own figures."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.real.test_undo import say, undo_last_prompt
from tests.rig import config, model
from tests.rig.browser import accessibility_faults
from tests.rig.wait import until

USAGE = model.USAGE | {
    "prompt_tokens_details": {"cached_tokens": 600},
    "completion_tokens_details": {"reasoning_tokens": 30},
}
REPLY = {"input": 400, "output": 100, "cache_read": 600, "cache_write": 0}
REPLY_COST = 0.0027
# Neither has a cost in OpenCode, as with a subscription. Only the first has a list price.
FREE_MODELS = {name: {"limit": {"context": 150_000, "output": 8000}} for name in ("claude-sonnet-4-5", "homemade")}


def own_figures(oc, session):
    info = oc.session(session)
    tokens = info["tokens"]
    counts = (tokens["input"], tokens["output"] + tokens["reasoning"], *map(tokens["cache"].get, ("read", "write")))
    return dict(zip(REPLY, counts, strict=True)), pytest.approx(info["cost"])


def project_with_model(oc, name):
    directory = oc.project(name)
    providers = "provider" if oc.major == 1 else "providers"
    rig = config.settings(oc.major, oc.model.url)[providers]["rig"] | {"models": FREE_MODELS}
    (directory / "opencode.json").write_text(json.dumps({"model": f"rig/{name}", providers: {"rig": rig}}))
    return directory


def test_tokens_and_costs_are_opencodes_own_through_a_fork_an_undo_and_a_restart(oc, site, monkeypatch):
    def figures(session):
        found = site.session(session) or {}
        return found.get("tokens"), found.get("cost")

    def expect_replies(session, count):
        expected = {name: count * tokens for name, tokens in REPLY.items()}, pytest.approx(count * REPLY_COST)
        until(lambda: figures(session) == expected, message=f"{count} replies")

    monkeypatch.setattr(model, "USAGE", USAGE)
    root = oc.create("Fruit")
    say(oc, root, "apples")
    say(oc, root, "pears")
    expect_replies(root, 2)
    assert figures(root) == own_figures(oc, root)
    until(lambda: site.session(root)["context_limit"] == 1_000_000)
    assert site.session(root)["context_tokens"] == 1100

    fork = oc.fork(root)
    say(oc, fork, "plums")
    expect_replies(fork, 1)
    undo_last_prompt(oc, root)
    say(oc, root, "figs")
    expect_replies(root, 3)

    site.kill()
    say(oc, root, "dates")
    say(oc, fork, "limes")
    site.start()
    expect_replies(root, 4)
    expect_replies(fork, 2)
    if oc.major == 2:
        # Version 1's totals include what a fork copied, and lose what was undone.
        assert [figures(root), figures(fork)] == [own_figures(oc, root), own_figures(oc, fork)]
    [usage] = site.get("/api/usage", by="source")["items"]
    assert (usage["key"], usage["tokens"]["cache_read"], usage["estimated_cost"]) == ("opencode", 3600, 0)
    assert usage["cost"] == pytest.approx(6 * REPLY_COST)


def test_a_model_with_no_cost_shows_tokens_and_a_new_budget_stops_a_tree_on_its_estimate(oc, site):
    unpriced = oc.start("Unpriced", directory=project_with_model(oc, "homemade"))
    steps = ({"hold": "budget"} | oc.shell("true"), oc.shell("true"), {"hold": "never"})
    estimated = oc.start("Estimated", *steps, directory=project_with_model(oc, "claude-sonnet-4-5"))
    site.wait_state(estimated, "working")
    site.api.put(f"/api/trees/{estimated}/budget", json={"amount": 0.005}).raise_for_status()
    oc.model.release("budget")

    [alert] = site.wait_inbox()
    assert "an estimated $0.009" in alert["summary"]
    stopped = site.wait_state(estimated, "stopped") and site.session(estimated)
    assert (stopped["cost"], stopped["estimated_cost"]) == (0, pytest.approx(0.009))
    assert not oc.is_running(estimated)
    until(lambda: site.session(estimated)["context_limit"] == 150_000)
    until(lambda: "1.1k tokens" in site.api.get("/").text)
    assert site.session(unpriced)["estimated_cost"] is None


def test_todays_total_is_live_by_the_readers_own_day_and_leads_to_the_trees(agent_site, browser):
    agent, site = agent_site
    zone = "Asia/Kathmandu"
    midnight = datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0, microsecond=0)
    with agent.session("Ship the cart", model="claude-sonnet-4-5") as session:
        for cost, at in ((5, midnight - timedelta(seconds=1)), (7, midnight)):
            session.report({"type": "session", "cost": cost, "updated_at": int(at.timestamp()) * 1000})
        page = browser.open(site, timezone_id=zone)
        today = page.get_by_role("link", name="today")
        expect(today).to_have_text("today $2.00")
        with session.child("Port the tests") as child:
            child.spend(input=100_000, cache_read=50_000, output=13_000)
            expect(today).to_have_text("today ~$2.51")
            expect(page.get_by_role("img", name="Context: 163k of 200k")).to_be_visible()
    today.click()
    expect(page.locator(".totals")).to_contain_text("~$7.51")
    assert accessibility_faults(page) == []
    page.locator(".chart a").last.click()
    expect(page.get_by_role("row", name="Ship the cart")).to_contain_text("~$2.51")
