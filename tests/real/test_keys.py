"""Keys decide what the person meant, and a sentence typed with no field in focus decides nothing."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def inbox(agent_site, browser):
    """Three cards, on a page whose clock moves only as the keys are typed."""
    agent, site = agent_site
    for number in range(3):
        agent.session(f"Work {number}").request_approval("shell", command=f"touch {number}")
    page = browser.open(site)
    page.clock.install(time=0)
    page.goto("/inbox/")
    page.clock.pause_at(3600)
    page.evaluate("""() => {
      window.pressed = []
      addEventListener("submit", ({ submitter }) => pressed.push(submitter.value), true)
    }""")
    return page, site


def type_and_pause(page, keys):
    for key in keys:
        page.keyboard.press(key)
        page.clock.run_for(250)
    page.clock.run_for(1000)
    return page.evaluate("pressed.splice(0)")


def test_a_sentence_decides_nothing_whatever_it_begins_with_but_a_run_of_keys_does(inbox):
    page, site = inbox
    for sentence in (
        "add tests",
        "do it",
        "a test",
        "also",
        "xdd",
        "java",
        "django",
        "aka",
        "wait a day",
        "(a",
        "run it\n",
        ["a", "Escape"],
        ["a", "Backspace"],
    ):
        assert type_and_pause(page, sentence) == [], sentence
        page.keyboard.press("Escape")

    assert type_and_pause(page, "aa") == ["allow", "allow"]
    assert type_and_pause(page, "d") == ["deny"]
    site.wait_inbox(0)
    expect(page.locator("[data-item]")).to_have_count(0)


def test_a_letter_of_any_script_begins_a_sentence_and_a_click_takes_a_key_back(inbox):
    page, _ = inbox
    for key in ("ç", "э", "Dead", "Process"):
        page.locator("body").dispatch_event("keydown", {"key": key})
        assert type_and_pause(page, "a") == [], key

    page.keyboard.press("d")
    page.mouse.click(5, 300)
    assert type_and_pause(page, "") == []


def test_a_reason_that_follows_its_key_at_once_is_kept_and_needs_a_second_enter(inbox):
    page, _ = inbox
    assert type_and_pause(page, "rtoo risky\n") == []
    expect(page.get_by_text("Press Enter again")).to_be_visible()
    expect(page.get_by_label("Reason, if you deny").first).to_have_value("too risky")
    assert type_and_pause(page, "\n") == ["deny"]

    page.keyboard.press("Escape")
    page.keyboard.press("j")
    assert type_and_pause(page, "r") + type_and_pause(page, "no\n") == ["deny"]
