"""A form acts once, keeps what was typed, and never shows or sends what is no longer true."""

from playwright.sync_api import expect

from tests.rig.model import script
from tests.rig.wait import until


def lose_next_response(page, address):
    def lose(route):
        route.fetch()
        route.abort()

    page.route(address, lose, times=1)


def test_start_and_send_act_once_for_a_double_click_and_after_a_lost_response(oc2, new_site, browser):
    oc2.create("Old")
    oc2.create("Other", directory=oc2.project("zoo"))
    site = new_site(oc2)
    until(lambda: len(site.trees()) == 2)
    page = browser.open(site, "/new/")
    prompt, start = page.get_by_label("What should it do?"), page.get_by_role("button", name="Start")
    project, agent = page.locator("[name=folder]"), page.locator("[name=agent]")

    place = str(oc2.directory)
    project.fill(place)
    with page.expect_response("**/choices/"):
        project.blur()
    agent.select_option("plan")
    prompt.fill(script({"say": "One"}))
    lose_next_response(page, "**/start/")
    start.click()
    expect(page.get_by_text("Sessionsite did not answer")).to_be_visible()
    page.reload()
    expect(prompt).to_have_value(script({"say": "One"}))
    expect(project).to_have_value(place)
    expect(agent).to_have_value("plan")
    start.click()
    page.wait_for_url("**/sessions/*/")
    assert len(site.trees()) == 3

    page.goto("/new/")
    expect(prompt).to_have_value("")
    prompt.fill(script({"say": "Two"}))
    start.dblclick()
    page.wait_for_url("**/sessions/*/")
    session = page.url.split("/")[-2]

    field, send = page.locator(".composer textarea"), page.get_by_role("button", name="Send")
    field.fill("twice")
    send.dblclick()
    expect(field).to_have_value("")
    field.fill("lost")
    lose_next_response(page, "**/messages/")
    send.click()
    expect(page.get_by_text("Sessionsite did not answer")).to_be_visible()
    send.click()
    expect(field).to_have_value("")
    field.fill("lost")
    send.click()
    expect(field).to_have_value("")
    messages = site.get(f"/api/sessions/{session}/messages")["items"]
    assert [message["text"] for message in messages[1:]] == ["twice", "lost", "lost"]
    assert len(site.trees()) == 4


def test_an_open_settings_page_keeps_and_shows_a_policy_that_someone_else_has_set(agent_site, browser):
    agent, site = agent_site
    agent.session("Work")
    stale = browser.open(site)
    stale.route_web_socket("**/live/*", lambda socket: None)
    stale.goto("/settings/")
    live = browser.open(site, "/settings/")
    ask, spawn = live.locator("[name=ask]"), live.locator("[name=spawn]")
    spawn.select_option("allow")
    expect(live.get_by_text("Saved.")).to_be_visible()

    assert site.api.post("/settings/policies/", data={"project": "shop", "spawn": "deny"}).is_success
    expect(spawn).to_have_value("deny")
    stale.locator("[name=ask]").select_option("allow")
    expect(ask).to_have_value("allow")
    expect(spawn).to_have_value("deny")

    live.route("**/policies/", lambda route: route.abort())
    ask.select_option("deny")
    expect(live.get_by_text("Sessionsite did not answer")).to_be_visible()
    expect(ask).to_have_value("allow")


def test_tabs_that_lose_a_form_show_what_was_sent_and_that_they_lost(agent_site, browser):
    agent, site = agent_site
    options = [{"label": "left"}, {"label": "right"}]
    questions = [{"key": key, "text": f"{key}?", "options": options} for key in ("Hand", "Foot")]
    agent.session("Work").report({"type": "request", "id": "form", "kind": "question", "questions": questions})
    winner, slow, late = (browser.open(site, "/inbox/") for _ in range(3))
    for page, label in ((winner, "left"), (slow, "right"), (late, "right")):
        for option in page.get_by_label(label).all():
            option.check()
    held = []
    late.route("**/decide/", lambda route: held.append(route))
    with late.expect_request("**/decide/"):
        late.get_by_role("button", name="Answer").click()

    winner.get_by_role("button", name="Answer").click()
    expect(late.locator(".card")).to_contain_text("Answered by owner")
    held[0].continue_()
    for page in (slow, late):
        expect(page.locator(".card")).to_contain_text("Answered by owner. Your answer was not sent: right; right")
        expect(page.locator(".card dd:visible")).to_have_text(["left", "left"])
        expect(page.locator(".card :checked:visible")).to_have_count(0)
    expect(winner.locator(".card")).to_have_count(0)
