"""A card shows all that is asked, holds still, and decides only what the person meant."""

import pytest
from playwright.sync_api import expect

from tests.rig.model import script
from tests.rig.wait import until


@pytest.fixture
def oc(oc2):
    return oc2


def card_of(page, text):
    return page.locator(".card", has_text=text)


def allow_button(card):
    return card.get_by_role("button", name="Allow", exact=True)


def test_focus_text_and_buttons_stay_while_requests_come_and_go(oc, site, page):
    for count, name in enumerate(("first", "second"), 1):
        oc.start(name, oc.shell(f"touch {name}"))
        site.wait_inbox(count)
    oc.start("Ask", oc.question("Which colour?", "red", "blue"))
    site.wait_inbox(3)
    oc.start("mine", oc.shell("touch mine"))
    items = site.wait_inbox(4)
    button, answer = allow_button(card_of(page, "touch mine")), page.get_by_label("Your own answer")
    answer.click()
    page.keyboard.type("a dark")
    button.hover()
    place = button.bounding_box()

    for number in range(5):
        oc.start(f"Late {number}", oc.shell(f"touch late-{number}"))
    expect(page.locator("[data-item]")).to_have_count(9)
    oc.reply(next(request for request in oc.pending() if request.id == items[0]["id"]))
    site.decide(items[1], "allow")
    expect(page.locator("[data-item]")).to_have_count(7)

    assert button.bounding_box() == place
    expect(answer).to_be_focused()
    page.keyboard.type(" red")
    expect(answer).to_have_value("a dark red")
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    until((oc.directory / "mine").exists)
    site.wait_inbox(6)


def test_cards_that_grow_or_merge_move_nothing_under_the_pointer(agent_site, browser):
    agent, site = agent_site
    root = agent.session("Root")
    first, twin, mine = (root.child(name) for name in ("First", "Twin", "Mine"))
    for session in (first, twin):
        session.report({"type": "request", "id": f"r{session.id}", "kind": "permission", "call": "late"})
    request = mine.request_approval("shell", command="touch mine")
    page = browser.open(site, "/inbox/")
    button = allow_button(card_of(page, "touch mine"))
    button.hover()
    place = button.bounding_box()

    call = {"type": "entry", "key": "late", "kind": "call", "status": "running", "name": "shell"}
    for session in (first, twin):
        session.report(call | {"input": {"command": "echo line\n" * 6}})
    expect(page.locator("[data-item]")).to_have_count(2)
    grown = card_of(page, "2 identical requests")
    expect(grown).to_be_visible()
    assert button.bounding_box() == place

    grown.focus()
    page.keyboard.press("a")
    assert grown.evaluate("card => card.scrollHeight === card.clientHeight")
    expect(page.locator("[data-user-sent]")).to_have_count(0)
    page.keyboard.press("a")
    assert [item["id"] for item in site.wait_inbox(1)] == [request.id]


def test_the_late_cards_of_a_long_inbox_hold_still_and_take_keys(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Root")
    for number in range(90):
        session.request_approval("shell", command=f"touch {number}." + "\necho line" * (number % 5))
    site.wait_inbox(90)
    page = browser.open(site, "/inbox/")
    two_frames = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    page.locator(".card").last.evaluate("card => cards.focus(card)")
    for number in range(88, 72, -1):
        page.keyboard.press("k")
        page.evaluate(two_frames)
        expect(card_of(page, f"touch {number}.")).to_be_focused()
        expect(allow_button(card_of(page, f"touch {number}."))).to_be_in_viewport(ratio=1)

    # The cards above have not been laid out yet, and take their real size as they come near.
    button = allow_button(card_of(page, "touch 73."))
    for _ in range(5):
        top = button.bounding_box()["y"]
        page.evaluate("scrollBy(0, -100)")
        page.evaluate(two_frames)
        page.evaluate(two_frames)
        assert button.bounding_box()["y"] == pytest.approx(top + 100, abs=1)

    button.hover()
    place = button.bounding_box()
    for item in site.inbox()[45:70:4]:
        site.decide(item["id"], "allow")
    expect(page.locator("[data-item]")).to_have_count(83)
    assert button.bounding_box() == place


def test_a_half_written_message_outlasts_the_turn_that_it_was_begun_in(oc, site, page):
    session = oc.start("Work", {"say": "Done. What next?"})
    field = page.get_by_label("Message to Work")
    page.get_by_role("button", name="Reply").click()
    page.keyboard.type("Now the ")
    oc.prompt(session, {"hold": "busy"})
    expect(page.get_by_role("heading", name="Your turn")).to_have_count(0)
    page.keyboard.type("tests")
    page.keyboard.press("Control+Enter")
    expect(field).to_have_count(0)
    assert [message["text"] for message in site.get(f"/api/sessions/{session}/messages")["items"]] == ["Now the tests"]


def test_a_key_meant_for_something_that_has_gone_decides_nothing(oc, site, page):
    oc.start("Gone", oc.shell("touch gone"))
    [gone] = site.wait_inbox(1)
    oc.start("Other", oc.shell("touch other"))
    expect(allow_button(page)).to_have_count(2)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))

    card_of(page, "touch gone").focus()
    site.decide(gone, "deny")
    expect(page.locator("[data-item]")).to_have_count(1)
    page.keyboard.press("a")
    expect(card_of(page, "touch other")).not_to_be_focused()

    field = page.get_by_label("Message to Gone")
    page.get_by_role("button", name="Reply").click()
    page.keyboard.type("try ")
    oc.delete(gone["session_id"])
    expect(field).to_have_count(0)
    page.keyboard.type("again and again")
    expect(page.locator("[data-item][data-user-sent]")).to_have_count(0)
    assert posts == []

    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(page.locator("[data-item]:focus:not([data-user-resting])")).to_be_visible()
    page.keyboard.press("a")
    until((oc.directory / "other").exists)


def test_long_and_disguised_commands_can_be_read_and_decided_on_a_phone(oc, site, browser):
    long = "touch long " + " \\\n".join("w" * 96 for _ in range(30)) + " end"
    disguised = "touch 'a\u202eb\x1b[2K" + "\n" * 201 + "last'"
    for title, command in (("Lengthy", long), ("Disguised", disguised), ("Chained", "cd .git && touch a")):
        oc.start(title, oc.shell(command))
    site.wait_inbox(3)
    page = browser.open(site, phone=True)
    page.get_by_role("link", name="See them all in the inbox").tap()
    page.wait_for_url("**/inbox/")

    assert card_of(page, "Lengthy").locator(".command").text_content() == long
    expect(card_of(page, "Lengthy")).to_contain_text("Long: 30 lines")
    expect(card_of(page, "Disguised").locator(".command mark")).to_have_text(["U+202E", "U+001B", "200 blank lines"])
    expect(card_of(page, "Disguised").locator(".command")).to_contain_text("last")
    expect(card_of(page, "Chained").locator(".command")).to_have_text("cd .git && touch a")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for card in page.locator(".card").all():
        assert card.locator(".command").evaluate("text => text.scrollWidth <= text.clientWidth")
        card.evaluate("card => card.scrollIntoView()")
        expect(allow_button(card)).to_be_in_viewport(ratio=1)

    allow_button(card_of(page, "Chained")).tap()
    until((oc.directory / ".git" / "a").exists)


def test_enter_in_the_reason_field_denies_whatever_is_held_with_it(oc, site, page):
    for keys in ("Enter", "Shift+Enter", "Control+Enter", "Alt+Enter"):
        session = oc.start("Work", oc.shell("touch x"))
        expect(allow_button(page.locator("[data-item]"))).to_be_visible()
        page.get_by_label("Reason, if you deny").focus()
        page.keyboard.type(f"Refused by {keys}")
        page.keyboard.press(keys)
        oc.finish(session)
        assert not (oc.directory / "x").exists(), keys
        assert f"Refused by {keys}" in oc.model.shown(session)
        expect(page.locator(".card")).to_have_count(0)


@pytest.mark.parametrize("version", ["oc1", "oc2"])
def test_always_shows_its_scope_first_and_a_form_sends_every_answer(version, oc1, oc2, new_site, browser):
    oc = oc1 if version == "oc1" else oc2
    site = new_site(oc)
    page = browser.open(site)
    form = oc.questions(
        oc.question("Which size?", "small", "large"),
        oc.question("Which toppings?", "ham", "egg", "kale", multiple=True),
        oc.question("Which drink?", "tea", "milk"),
    )
    session = oc.start("Work", oc.shell("touch one"), oc.shell("touch two"), form)
    card = page.locator("[data-item]")

    expect(allow_button(card)).to_be_visible()
    card.get_by_text("More", exact=True).click()
    expect(card.get_by_role("button", name="Always allow")).to_have_count(0)
    card.get_by_role("button", name="Always…").click()
    expect(card.locator(".scope")).to_contain_text("touch *")
    expect(card.locator(".scope")).to_contain_text("every session")
    assert len(oc.pending()) == 1
    card.get_by_role("button", name="Always allow").click()

    expect(card).to_contain_text("Which size?")
    assert (oc.directory / "two").exists()
    for label in ("large", "ham", "kale"):
        card.get_by_label(label).check()
    card.get_by_label("Your own answer").nth(1).fill("figs")
    card.get_by_label("Your own answer").nth(2).fill("cold water")
    oc.api("PATCH", f"{'/api' * (oc.major == 2)}/session/{session}", {"title": "Lunch"})
    oc.start("Other", oc.question("Anything else?", "no"))
    expect(card).to_have_count(2)
    expect(card.first).to_contain_text("Lunch")
    card.first.get_by_role("button", name="Answer").click()
    oc.finish(session)
    for answer in ('="large"', '="ham, kale, figs"', '="cold water"'):
        assert answer in oc.model.shown(session)


def test_typing_on_after_send_and_a_tap_meant_for_something_else_decide_nothing(oc, site, page):
    session = oc.create("Work")
    site.wait_state(session, "idle")
    page.goto(f"/sessions/{session}/")
    field = page.get_by_label("Message to Work")
    field.fill(script(oc.shell("touch danger")))
    page.evaluate("""new MutationObserver(() => {
      const button = document.querySelector("[data-key=a]")
      if (button) window.clickable ??= getComputedStyle(button).pointerEvents !== "none"
    }).observe(document.body, { childList: true, subtree: true })""")
    page.get_by_role("button", name="Send").click()
    expect(allow_button(page)).to_be_visible()
    expect(field).to_have_value("")
    assert page.evaluate("window.clickable") is False

    page.keyboard.type("and wait")
    page.keyboard.press("Escape")
    page.keyboard.type("wait")
    expect(page.locator("[data-user-sent]")).to_have_count(0)
    page.get_by_label("Reason, if you deny").fill("Too risky")
    page.reload()
    expect(field).to_have_value("and wait")
    page.get_by_role("button", name="Deny", exact=True).click()
    oc.finish(session)
    assert "Too risky" in oc.model.shown(session)
    expect(page.locator("#entries .line", has_text="touch danger")).to_contain_text("denied")


def test_a_form_sends_what_it_shows_and_asks_before_leaving_a_question_blank(oc, site, page):
    form = oc.questions(*(oc.question(text, "this", "that") for text in ("First?", "Second?", "Third?")))
    session = oc.start("Work", form)
    first, second = (page.locator("fieldset", has_text=text) for text in ("First?", "Second?"))
    first.get_by_label("Your own answer").fill("mine")
    first.get_by_label("that").check()
    expect(first.get_by_label("Your own answer")).to_have_css("text-decoration-line", "line-through")
    second.get_by_label("this").check()
    second.get_by_label("Your own answer").fill("neither")
    expect(second.get_by_label("this")).not_to_be_checked()

    page.reload()
    page.get_by_role("button", name="Answer").dblclick()
    expect(page.locator(".card .problem")).to_contain_text("You have not answered “Third?”.")
    expect(page.locator("[data-user-sent]")).to_have_count(0)
    page.get_by_role("button", name="Answer").click()
    oc.finish(session)
    assert '"First?"="that", "Second?"="neither", "Third?"="Unanswered"' in oc.model.shown(session)


def test_a_draft_comes_back_with_the_turn_and_stays_when_the_turn_is_marked_seen(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Work")
    session.report({"type": "state", "state": "idle"})
    page = browser.open(site)
    field = page.get_by_label("Message to Work")
    page.get_by_role("button", name="Reply").click()
    field.fill("Now the tests")
    session.report({"type": "state", "state": "working"})
    page.reload()
    expect(field).to_have_count(0)
    session.report({"type": "state", "state": "idle"})
    expect(field).to_have_value("Now the tests")

    send = page.get_by_role("button", name="Send")
    place = send.bounding_box()
    page.get_by_role("button", name="Seen").click()
    expect(page.get_by_role("heading", name="Your turn")).to_have_count(0)
    expect(field).to_have_value("Now the tests")
    assert send.bounding_box() == place


def test_a_card_says_so_when_the_site_does_not_answer(agent_site, browser):
    agent, site = agent_site
    agent.session("Work").request_approval("shell", command="ls")
    page = browser.open(site)
    page.route("**/decide/", lambda route: route.abort())
    allow_button(page).click()
    expect(page.locator(".card .problem")).to_contain_text("Sessionsite did not answer")
