"""What is stored in an item's JSON columns, by this version and by 0.1.0."""

import pytest

from inbox.items import KINDS, Action, Alert, Ask, Decision, Kind, Permission
from inbox.items.alert import Subject
from inbox.models import InboxItem
from inbox.web.templating import macros

ASK = {"text": "Why?", "message_id": "msg_1", "target_id": "b", "target_title": "B"}


@pytest.mark.parametrize("kind", sorted(set(Kind) - {Kind.UNSEEN_REQUEST}))
def test_each_kind_has_a_class_and_a_card(kind):
    template = macros(f"items/{kind}")

    assert KINDS[kind].kind == kind
    assert callable(template.form) and callable(template.record)


@pytest.mark.parametrize(("stored", "along_with", "by_grant"), [("grant", "", True), ("per_a", "per_a", False)])
def test_a_released_decision_says_what_it_went_with(stored, along_with, by_grant):
    decision = Decision.model_validate({"action": "allow", "by": "ada", "text": "", "with": stored})

    assert (decision.along_with, decision.by_grant, decision.is_indirect) == (along_with, by_grant, True)


def test_detail_keeps_the_keys_that_the_api_gives():
    alert = InboxItem()
    alert.content = Alert(about=Subject.BUDGET, remedies=[Action.RAISE])
    ask = InboxItem()
    ask.content = Ask(**ASK)

    assert (alert.kind, alert.detail) == ("alert", {"about": "budget", "cures": ["raise"]})
    assert (ask.kind, ask.detail) == ("ask", ASK)


def test_a_released_permission_is_still_partial_after_a_change():
    item = InboxItem(kind=Kind.PERMISSION, detail={"action": "bash", "tool": "bash", "input": {"command": "ls"}})
    permission = item.content_as(Permission)
    permission.words = "Let me look."
    item.content = permission

    reread = Permission.model_validate(item.detail)
    assert (reread.is_partial, reread.words) == (True, "Let me look.")


def test_a_detail_is_parsed_once_until_it_is_replaced():
    item = InboxItem(kind=Kind.ASK, detail=ASK)
    assert item.content is item.content

    item.detail = ASK | {"text": "How?"}
    assert item.content.text == "How?"
