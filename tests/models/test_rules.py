"""Policies, grants and budgets: what the database refuses, what an upgrade keeps, and revoking."""

import re
import sqlite3
from contextlib import closing

import pytest
from django.db import IntegrityError, transaction

from inbox.decisions import decide
from inbox.models import Budget, Grant, Policy
from inbox.safeguards import budgets
from tests.released.install import install_released
from tests.rig.site import Site

pytest_plugins = ["tests.world"]
GRANT = {"root_id": "a", "description": "ls", "expires_at": 1}


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        (Policy, {"project": "/shop", "tool": "ask", "effect": "deny"}),
        (Policy, {"project": "/shop", "tool": "send", "effect": "maybe"}),
        (Policy, {"project": "/shop", "tool": "fly", "effect": "deny"}),
        (Budget, {"project": "/shop", "dollars": 2}),
        (Budget, {"root_id": "a", "dollars": 2}),
        (Budget, {"root_id": "b", "dollars": 0}),
        (Budget, {"root_id": "b", "project": "/blog", "dollars": 2}),
        (Budget, {"dollars": 2}),
        (Grant, GRANT),
        (Grant, GRANT | {"fingerprint": "abc", "directory": "/shop"}),
    ],
)
def test_a_rule_that_repeats_another_or_means_nothing_is_refused(db, model, fields):
    Policy.objects.create(project="/shop", tool="ask", effect="allow")
    Budget.objects.create(project="/shop", dollars=1)
    Budget.objects.create(root_id="a", dollars=1)
    with pytest.raises(IntegrityError), transaction.atomic():
        model.objects.create(**fields)


def test_each_revoke_button_removes_its_own_rule_and_no_other(world):
    world.start("a")
    world.allow("ask")
    world.ask("a", "per_1")
    decide.decide("per_1", "allow_call", "owner")
    budgets.set_budget("5", "owner", session_id="a")
    browser, left = world.browser(), {"policy": Policy, "grant": Grant, "budget": Budget}
    world.source.saved_rules.return_value = []
    forms = re.findall(r'hx-post="([^"]*/revoke/)".*?name="kind" value="(\w+)"', browser.get("/rules/").text, re.DOTALL)
    for address, kind in forms:
        assert browser.post(address, {"kind": kind}).status_code == 200
        assert browser.post(address, {"kind": kind}).status_code == 404
        assert not left.pop(kind).objects.exists()
        assert all(model.objects.exists() for model in left.values())
    assert not left


def test_an_upgrade_keeps_every_policy_grant_and_budget():
    queries = [
        ("kind = 'policy'", "project, subject, value", "project, tool, effect", "inbox_policy"),
        (
            "kind = 'budget'",
            "nullif(root_id, ''), nullif(project, ''), CAST(value AS real)",
            "root_id, project, dollars",
            "inbox_budget",
        ),
        (
            "kind = 'call'",
            "root_id, value, subject, expires_at",
            "root_id, fingerprint, description, expires_at",
            "inbox_grant WHERE directory IS NULL",
        ),
        (
            "kind = 'edits'",
            "root_id, value, subject, expires_at",
            "root_id, directory, description, expires_at",
            "inbox_grant WHERE fingerprint IS NULL",
        ),
    ]
    with closing(Site(fork=True)) as site:
        install_released(site)
        with closing(sqlite3.connect(site.data / "sessionsite.sqlite3", isolation_level=None)) as database:

            def read(columns, source):
                return set(database.execute(f"SELECT created_by, created_at, {columns} FROM {source}"))

            before = [read(columns, f"inbox_rule WHERE {kind}") for kind, columns, _, _ in queries]
            site.run("token")
            assert all(before)
            assert [read(columns, source) for _, _, columns, source in queries] == before
