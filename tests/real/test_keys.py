"""A key acts only on the card that the person has focused, and a stray sentence decides nothing."""

import pytest
from playwright.sync_api import expect

RECORD_SUBMITS = """addEventListener("submit", ({ submitter }) => {
  sessionStorage.pressed = `${sessionStorage.pressed ?? ""} ${submitter.value}`
}, true)"""


def open_inbox(browser, site):
    """The page's clock moves only as keys are typed."""
    page = browser.open(site)
    page.add_init_script(RECORD_SUBMITS)
    page.clock.install(time=0)
    page.goto("/inbox/")
    page.clock.pause_at(3600)
    return page


@pytest.fixture
def inbox(agent_site, browser):
    agent, site = agent_site
    for number in range(4):
        agent.session(f"Work {number}").request_approval("shell", command=f"touch {number}")
    return open_inbox(browser, site), site


def type_and_pause(page, keys, apart=250):
    """The values of the buttons that the keys pressed."""
    for key in keys:
        page.keyboard.press(key)
        page.clock.run_for(apart)
    page.clock.run_for(1000)
    pressed = page.evaluate("sessionStorage.pressed ?? ''")
    page.evaluate("delete sessionStorage.pressed")
    return pressed.split()


def focused_card(page):
    return page.locator("[data-item]:focus-within")


def test_a_sentence_decides_nothing_whatever_it_begins_with(inbox):
    page, site = inbox
    for sentence in (
        "aardvark",
        "add tests",
        "do it",
        "a test",
        "also",
        "xdd",
        "java",
        "django",
        "aka",
        "ok add a day",
        "wait a day",
        "(a",
        "run it\n",
        "a",
        ["a", "Escape"],
        ["a", "Backspace"],
    ):
        assert type_and_pause(page, sentence) == [], sentence
        page.keyboard.press("Escape")

    # A letter of any script that is no key takes the focus away, and so do a click elsewhere and another window.
    for key in ("ç", "э", "Dead", "Process"):
        type_and_pause(page, "j")
        focused_card(page).dispatch_event("keydown", {"key": key})
        assert type_and_pause(page, "") + type_and_pause(page, "a") == [], key
    type_and_pause(page, "j")
    page.mouse.click(5, 300)
    assert type_and_pause(page, "a") == []
    type_and_pause(page, "j")
    page.evaluate("dispatchEvent(new Event('blur'))")
    assert type_and_pause(page, "a") == []

    expect(page.get_by_text("Press j to choose a card")).to_be_visible()
    assert page.url == f"{site.url}/inbox/"
    assert len(site.inbox()) == 4


def test_a_double_press_decides_one_card_and_the_next_shows_that_it_rests(inbox):
    page, site = inbox
    type_and_pause(page, "j")
    page.keyboard.press("a")
    page.clock.run_for(150)
    expect(focused_card(page)).to_contain_text("touch 1")
    expect(focused_card(page)).to_have_attribute("data-user-resting", "")

    assert type_and_pause(page, "aaaa", apart=150) == ["allow"]
    expect(focused_card(page)).not_to_have_attribute("data-user-resting", "")
    assert [item["summary"] for item in site.wait_inbox(3)] == ["touch 1", "touch 2", "touch 3"]


def test_a_steady_run_of_keys_clears_the_inbox(inbox):
    page, site = inbox
    page.keyboard.type("aj")
    page.clock.run_for(700)
    assert type_and_pause(page, "aada", apart=700) == ["allow", "allow", "deny", "allow"]
    site.wait_inbox(0)
    expect(page.locator("[data-item]")).to_have_count(0)


def test_a_reason_is_sent_with_enter_and_its_field_hands_the_focus_to_no_card(inbox):
    page, site = inbox
    type_and_pause(page, "j")
    assert type_and_pause(page, "rtoo risky\n") == ["deny"]
    site.wait_inbox(3)
    assert [item["reason"] for item in site.inbox(state="denied")] == ["too risky"]
    expect(focused_card(page)).to_have_count(0)
    assert type_and_pause(page, "a") == []


def test_digits_go_to_the_question_in_focus_and_wipe_no_text(agent_site, browser):
    agent, site = agent_site
    options = [{"label": "one"}, {"label": "two"}]
    questions = [{"key": key, "text": f"{key}?", "options": options} for key in ("first", "second", "third")]
    agent.session("Work").report({"type": "request", "id": "form", "kind": "question", "questions": questions})
    page = open_inbox(browser, site)
    first, second, third = page.locator("fieldset").all()

    first.get_by_label("Your own answer").fill("mine")
    type_and_pause(page, ["Escape", "2"])
    expect(first.get_by_label("Your own answer")).to_have_value("mine")
    expect(first.locator(":checked")).to_have_count(0)
    expect(second.get_by_label("two")).to_be_checked()

    type_and_pause(page, ["r", "x", "Escape", "1"])
    expect(third.get_by_label("one")).to_be_checked()
    expect(third.get_by_label("Your own answer")).to_have_value("x")
    expect(third.get_by_label("Your own answer")).to_have_css("text-decoration-line", "line-through")

    assert type_and_pause(page, ["Control+Enter"]) == ["answer"]
    site.wait_inbox(0)
    page.goto("/inbox/form/")
    expect(page.locator(".card dd")).to_have_text(["mine", "two", "one"])


def test_a_viewer_gets_no_box_to_answer_in_and_its_keys_decide_nothing(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Work")
    session.request_approval("shell", command="touch a")
    question = {"text": "Which?", "options": [{"label": "one"}]}
    session.report({"type": "request", "id": "one", "kind": "question", "questions": [question]})
    questions = [question | {"key": "a"}, {"key": "b", "text": "How many?", "type": "integer"}]
    session.report({"type": "request", "id": "two", "kind": "question", "questions": questions})
    page = browser.open(site, "/inbox/", signed_in=False, extra_http_headers=viewer_headers(site))
    page.add_init_script(RECORD_SUBMITS)
    page.clock.install(time=0)
    page.reload()

    expect(page.locator("[data-item]")).to_have_count(3)
    assert type_and_pause(page, "aja1ja1ja1r", apart=700) == []
    expect(page.locator(".card :is(input, textarea):visible")).to_have_count(0)


def viewer_headers(site):
    return {"Authorization": f"Bearer {site.run('token', '--role', 'viewer')}"}
