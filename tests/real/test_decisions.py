"""What each decision does in a real OpenCode, and what is recorded of it."""

from tests.rig.model import together
from tests.rig.wait import until


def decided(site, item, action, **fields):
    response = site.decide(item, action, **fields)
    assert response.status_code == 200, response.text
    return response.json()


def record(site, item):
    found = site.item(item)
    return found["state"], found["decided_by"], found["cause_id"]


def test_deny_lets_the_agent_go_on_and_deny_and_stop_ends_only_its_session(oc, site):
    steps = [oc.shell(f"touch {name}") for name in "abc"]
    root = oc.start("Root", oc.delegate("Child", *steps, {"say": "never"}), {"say": "carried on"})
    child = oc.find("Child")

    denied = decided(site, site.wait_inbox()[0], "deny", text="Use the fixture instead")
    assert (denied["state"], denied["reason"]) == ("denied", "Use the fixture instead")
    [second] = site.wait_inbox()
    assert "Use the fixture instead" in oc.model.shown(child)
    late = site.decide(denied, "allow")
    assert (late.status_code, late.json()["detail"]) == (409, "Too late. Denied by owner: Use the fixture instead.")

    decided(site, second, "deny")
    [third] = site.wait_inbox()
    assert "The user denied this." in oc.model.shown(child)

    assert decided(site, third, "deny_and_stop")["state"] == "denied"
    until(lambda: site.session(root)["last_words"] == "carried on")
    site.wait_state(child, "stopped")
    assert len(oc.model.requests(child)) == 3
    assert not any((oc.directory / name).exists() for name in "abc")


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


def test_a_question_is_answered_here_or_in_opencode_or_dismissed(oc, site):
    both = oc.questions(oc.question("Which?", "Left", "Right"), oc.question("And?", "A", "B", multiple=True))
    root = oc.start("Root", both, oc.question("There?", "Yes", "No"), oc.question("Last?", "Yes", "No"))
    [item] = site.wait_inbox()
    assert site.decide(item, "allow").status_code == 422
    assert site.decide(item, "answer", answers=[["Left", "Right"], []]).status_code == 422
    decided(site, item, "answer", answers=[[" Left "], ["A", "my own"]])

    [item] = site.wait_inbox()
    assert '="Left"' in oc.model.shown(root)
    assert '="A, my own"' in oc.model.shown(root)
    oc.answer(oc.wait_pending()[0], "No")
    assert site.decide(item, "answer", text="Yes").status_code == 409
    until(lambda: record(site, item) == ("answered", "OpenCode", None))

    assert decided(site, site.wait_inbox()[0], "dismiss")["state"] == "dismissed"
    oc.finish(root)
    assert oc.pending() == []
    if oc.major == 2:
        assert "The user dismissed this question." in oc.model.shown(root)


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
