"""What decisions do that is particular to OpenCode. `tests/contract` has what they do in every source."""

from tests.contract.test_decisions import decided, record
from tests.rig.model import together
from tests.rig.wait import until


def test_requests_that_deny_or_always_also_settle_record_their_cause(oc, site):
    oc.start("Denied", together(oc.shell("touch a"), oc.shell("touch b")))
    cause, along = site.wait_inbox(2)
    decided(site, cause, "deny", text="No")
    until(lambda: record(site, along) == ("denied", "owner", cause["id"]))
    assert record(site, cause) == ("denied", "owner", None)

    root = oc.start("Allowed", together(oc.shell("touch c"), oc.shell("touch d")))
    cause, along = site.wait_inbox(2)
    oc.start("Neighbour", oc.shell("touch e"))
    neighbour = site.wait_inbox(3)[-1]
    assert cause["detail"]["always"] == ["touch *"]
    decided(site, cause, "always")
    oc.finish(root)
    until(lambda: record(site, along) == ("allowed", "owner", cause["id"]))
    expected = ("pending", None, None) if oc.major == 1 else ("allowed", "owner", cause["id"])
    until(lambda: record(site, neighbour) == expected)
    assert [(oc.directory / name).exists() for name in "abcd"] == [False, False, True, True]


def test_a_form_takes_typed_answers_and_skips_fields_that_do_not_apply(oc2, new_site):
    site, session = new_site(oc2), oc2.create("Root")
    fields = [
        {"key": "price", "type": "number", "required": True},
        {"key": "count", "type": "integer", "maximum": 10},
        {"key": "gift", "type": "boolean"},
        {"key": "terms", "type": "external", "url": "https://example.test/terms"},
        {"key": "card", "type": "string", "when": [{"key": "gift", "op": "eq", "value": True}]},
        {"key": "invoice", "type": "string", "when": [{"key": "gift", "op": "eq", "value": False}]},
    ]
    oc2.api("POST", f"/api/session/{session}/form", {"title": "Order", "fields": fields})
    [item] = site.wait_inbox()

    def answers(price="2,5", count="3"):
        return [[price], [count], ["Yes"], ["yes"], ["Enjoy"], ["Does not apply"]]

    for wrong in ({"price": ""}, {"price": "cheap"}, {"count": "1.5"}, {"count": "11"}):
        assert site.decide(item, "answer", answers=answers(**wrong)).status_code == 422
        assert site.item(item)["actions"] == ["answer", "dismiss"]
    decided(site, item, "answer", answers=answers())
    state = oc2.api("GET", f"/api/session/{session}/form/{item['id']}")["data"]["state"]
    assert state["answer"] == {"price": 2.5, "count": 3, "gift": True, "terms": True, "card": "Enjoy"}


def test_requests_that_version_1_lists_after_an_abort_are_not_shown(oc1, new_site):
    root = oc1.start("Root", together(oc1.shell("touch dead"), oc1.question("Dead?", "Yes", "No")))
    oc1.wait_pending(2)
    oc1.interrupt(root)
    oc1.finish(root)
    oc1.prompt(root, oc1.shell("touch live"))
    oc1.wait_pending(3)

    site = new_site(oc1)
    [item] = site.wait_inbox()
    assert item["detail"]["input"]["command"] == "touch live"
    oc1.interrupt(root)
    site.wait_inbox(0)
    assert site.decide(item, "allow").status_code == 409
    assert len(oc1.pending()) == 3


def test_a_decision_whose_confirmation_is_lost_is_settled_and_not_sent_again(oc, proxy, new_site):
    site = new_site(proxy)
    root = oc.start("Root", oc.shell("touch once"))
    [item] = site.wait_inbox()
    proxy.lose_response("/reply")
    site.decide(item, "allow")
    until(lambda: record(site, item) == ("allowed", "owner", None))
    site.wait_state(root, "idle")
    assert (oc.directory / "once").exists()
    assert proxy.count("/reply") == 1
