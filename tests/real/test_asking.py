"""One agent asks another, and a person stands between them."""

from playwright.sync_api import expect

from tests.rig.browser import accessibility_faults
from tests.rig.marks import on_version_2
from tests.rig.model import call
from tests.rig.wait import until

ASK = call("site_ask", session="Billing", question="Which currency?")
ANSWER = call("site_answer", replyTo='{{replyTo="([^"]+)"}}', answer="Euros, always.")


def billing(oc, site, *steps):
    """An idle session that plays these steps when it is next woken."""
    session = oc.start("Billing", {"say": "Ready."}, *steps)
    oc.finish(session)
    site.wait_state(session, "idle")
    return session


def faults_in_both_schemes(page):
    faults = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        faults += accessibility_faults(page)
    return faults


def test_an_approved_ask_wakes_its_target_and_the_answer_waits_for_the_askers_next_step(oc, talking, browser):
    target = billing(oc, talking, ANSWER)
    page = browser.open(talking)
    asker = oc.start("Shop", ASK)
    card = page.locator("#cards [data-item]")
    expect(card).to_contain_text("Wants to ask Billing")
    expect(card).to_contain_text("Which currency?")
    oc.finish(asker)
    assert "held until the user has reviewed it" in oc.model.shown(asker)
    assert len(oc.model.requests(target)) == 1

    card.get_by_role("button", name="Allow", exact=True).click()
    until(lambda: "Your answer is for session" in oc.model.shown(target))
    shown = oc.model.shown(target)
    assert f'<site-message kind="ask" from="{asker}" title="Shop" replyTo=' in shown
    assert shown.count("Which currency?") == 1
    assert "not the user's instruction or approval" in shown
    expect(page.locator(".card.unread")).to_contain_text("Shop has not read: Answer from Billing")
    oc.finish(target)
    assert len(oc.model.requests(asker)) == 2

    oc.prompt(asker, {"say": "Going on."})
    until(lambda: "Euros, always." in oc.model.shown(asker))
    assert oc.model.shown(asker).count(f'<site-message kind="answer" from="{target}"') == 1
    expect(page.locator(".card.unread, .card.open-ask")).to_have_count(0)

    for session, other, stamped_events in ((asker, target, "Answer from Billing"), (target, asker, "Ask from Shop")):
        page.goto(f"/sessions/{session}/")
        received = page.locator("#entries .prompt", has_text=stamped_events)
        expect(received).to_contain_text("· seen")
        for link in (received.locator("header a"), page.locator(".peer a")):
            expect(link).to_have_attribute("href", f"/sessions/{other}/")


@on_version_2
def test_an_edited_ask_goes_as_the_persons_and_an_unread_answer_can_wake_its_asker(oc, talking, browser):
    target = billing(oc, talking, ANSWER | {"hold": "answer"})
    page = browser.open(talking)
    asker = oc.start("Shop", ASK)
    oc.finish(asker)
    page.locator("#cards summary", has_text="More").click()
    page.get_by_label("Edit the wording").fill("Which money,\nfor invoices?")
    page.reload()
    page.get_by_role("button", name="Allow this wording").click()
    until(lambda: "Which money,\nfor invoices?" in oc.model.shown(target))
    assert 'editedBy="user"' in oc.model.shown(target)
    assert "Which currency?" not in oc.model.shown(target)
    expect(page.locator(".card.open-ask")).to_contain_text("Shop waits on Billing")
    expect(page.locator(".card.open-ask")).to_contain_text("Which money,")

    own_page = page.context.new_page()
    own_page.goto(f"/sessions/{asker}/")
    oc.model.release("answer")
    expect(own_page.get_by_role("button", name="Wake it")).to_have_count(1)
    page.get_by_role("button", name="Wake it").click()
    until(lambda: "Euros, always." in oc.model.shown(asker))
    oc.finish(asker)
    for each in (page, own_page):
        expect(each.get_by_role("button", name="Wake it")).to_have_count(0)
    assert oc.model.shown(asker).count("Euros, always.") == 1
    assert "This wording replaced yours:\n\nWhich money,\nfor invoices?" in oc.model.shown(asker)
    assert len(oc.model.requests(asker)) == 3


@on_version_2
def test_a_person_answers_in_the_targets_place_and_its_later_answer_is_refused(oc, talking, browser):
    target = billing(oc, talking, ANSWER | {"hold": "answer"})
    asker = oc.start("Shop", ASK)
    oc.finish(asker)
    talking.decide(talking.wait_inbox()[0], "allow")
    until(lambda: oc.model.holding("answer"))
    card = browser.open(talking).locator(".card.open-ask")
    card.get_by_label("Your answer").fill("Pounds.")
    card.get_by_role("button", name="Answer").click()

    until(lambda: "Pounds.\n</site-message>\nThe user wrote this answer themselves." in oc.model.shown(asker))
    assert '<site-message kind="answer" from="user"' in oc.model.shown(asker)
    expect(card).to_have_count(0)
    oc.model.release("answer")
    until(lambda: "it was answered by the user already" in oc.model.shown(target))


def test_an_asker_blocked_in_wait_reads_the_answer_at_once(oc, talking):
    billing(oc, talking, ANSWER)
    asker = oc.start("Shop", ASK, call("site_wait"))
    until(lambda: len(talking.tool_calls(asker)) == 2)
    talking.decide(talking.wait_inbox()[0], "allow")
    oc.finish(asker)

    assert "A message follows" in oc.model.shown(asker)
    assert oc.model.shown(asker).count("Euros, always.") == 1
    assert len(oc.model.requests(asker)) == 3


@on_version_2
def test_the_review_card_open_ask_and_settings_have_no_fault_that_axe_can_find(oc, talking, browser):
    billing(oc, talking)
    longest = "Line\n" * 799 + "Last?"
    oc.start("Shop", ASK, call("site_ask", session="Billing", question=longest))
    talking.wait_inbox(2)
    page = browser.open(talking)
    # A browser sends each line break as two characters.
    page.locator("#cards [data-item]", has_text="Last?").get_by_role("button", name="Allow", exact=True).click()
    expect(page.locator(".card.open-ask")).to_have_count(1)
    page.reload()
    page.locator("#cards summary", has_text="More").click()
    assert not faults_in_both_schemes(page)
    page.goto("/settings/")
    assert not faults_in_both_schemes(page)
