"""What a person is reading holds still, and is there again after Back."""

import pytest
from playwright.sync_api import expect


def say(session, numbers):
    texts = [{"type": "entry", "key": f"t{n}", "kind": "text", "text": f"Line {n}."} for n in numbers]
    session.report(*texts)


def call(session, key, output="Its output."):
    entry = {"type": "entry", "key": key, "kind": "call", "name": "shell", "status": "completed"}
    session.report(entry | {"input": {"command": f"echo {key}"}, "text": output})


def top(locator):
    return pytest.approx(locator.bounding_box()["y"], abs=2)


def test_an_opened_call_stays_in_place_while_the_session_streams(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Work")
    say(session, range(50))
    call(session, "opened")
    page = browser.open(site, f"/sessions/{session.id}/")
    page.locator("summary", has_text="echo opened").click()
    output = page.get_by_text("Its output.")
    before = top(output)

    say(session, range(50, 130))
    expect(page.get_by_text("Line 129.")).to_be_attached()
    expect(output).to_be_in_viewport()
    assert output.bounding_box()["y"] == before

    page.get_by_text("Line 129.").evaluate("line => line.closest('.transcript').scrollTo(0, 0)")
    say(session, range(130, 170))
    expect(page.get_by_text("Line 169.")).to_be_in_viewport()


def test_back_returns_to_the_place_with_its_calls_and_folds_open(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Work")
    child = session.child("Helper")
    child.report({"type": "state", "state": "idle"})
    say(session, range(20))
    call(session, "opened")
    session.report({"type": "entry", "key": "long", "kind": "prompt", "text": "word " * 400})
    say(session, range(20, 100))
    page = browser.open(site)
    page.get_by_text("1 finished").click()
    helper = page.get_by_role("link", name="Helper", exact=True)
    helper.click()
    page.wait_for_url(f"**/sessions/{child.id}/")
    page.go_back()
    expect(helper).to_be_visible()

    page.goto(f"/sessions/{session.id}/")
    page.get_by_role("button", name="Show older entries").dispatch_event("click")
    page.locator("summary", has_text="echo opened").click()
    output, show_all = page.get_by_text("Its output."), page.get_by_role("link", name="Show all")
    expect(output).to_be_visible()
    output.evaluate("output => output.scrollIntoView({ block: 'center' })")
    before = top(output)

    for link, address in ((show_all, "**/whole/"), (helper, f"**/{child.id}/")):
        link.dispatch_event("click")  # a real click would scroll to it first
        page.wait_for_url(address)
        page.go_back()
        expect(output).to_be_in_viewport()
        assert output.bounding_box()["y"] == before

    page.goto("/")
    page.get_by_role("link", name="Work", exact=True).click()
    expect(page.get_by_text("Line 99.")).to_be_in_viewport()


def test_a_hidden_tree_stays_hidden_and_on_a_phone_it_opens_on_request(agent_site, browser):
    agent, site = agent_site
    session = agent.session("Work")
    session.child("Helper")
    page = browser.open(site, f"/sessions/{session.id}/")
    tree, button = page.get_by_role("navigation", name="This tree"), page.get_by_role("button", name="This tree")
    expect(tree).to_be_visible()
    button.click()
    page.reload()
    expect(button).to_have_attribute("aria-expanded", "false")
    expect(tree).to_be_hidden()
    button.click()
    expect(tree).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 844})
    expect(tree).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    button.click()
    expect(tree.get_by_role("link", name="Helper")).to_be_in_viewport()
