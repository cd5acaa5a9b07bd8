"""People, from `sessionsite user` to their removal, in a browser."""

import subprocess

from playwright.sync_api import expect

from inbox import limits
from tests.rig.browser import accessibility_faults

PASSWORD = "a long walk home"


def add(site, *args):
    command = [*site.program, "user", *args]
    return subprocess.check_output(command, env=site.env, cwd=site.home, input=f"{PASSWORD}\n", text=True).strip()


def sign_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()


def allow(card):
    """A card can settle before its click is answered, so each click waits for its own answer."""
    with card.page.expect_response(f"**/{card.get_attribute('data-item')}/decide/") as answer:
        card.get_by_role("button", name="Allow").click()
    return answer.value.status


def test_a_person_decides_in_their_own_name_until_they_are_demoted_revoked_or_removed(oc2, new_site, browser):
    site = new_site(oc2)
    for name in ("one", "two"):
        oc2.start(name, oc2.shell(f"touch {name}"))
    assert add(site, "ada", "--role", "operator") == "ada is an operator."
    site.wait_inbox(2)
    page, sockets = browser.open(site, "/inbox/?from=a%20link#item-x", signed_in=False), []
    page.on("websocket", lambda socket: "page=inbox" in socket.url and sockets.append(socket))
    sign_in(page, "ada", "wrong")
    expect(page.get_by_role("heading")).to_have_text("That name or password is wrong.")
    assert accessibility_faults(page) == []
    sign_in(page, " Ada ")
    page.wait_for_url(f"{site.url}/inbox/?from=a%20link#item-x")
    cards = page.locator("[data-item]")
    assert allow(cards.first) == 200
    assert site.inbox(state="allowed")[0]["decided_by"] == "ada"
    expect(cards).to_have_count(1)

    assert site.run("user", "ada", "--role", "viewer") == "ada is a viewer."
    assert allow(cards.first) == 403
    expect(cards.first).to_contain_text("A viewer can look")

    owner = browser.open(site, "/access/")
    assert accessibility_faults(owner) == []
    owner.get_by_role("listitem").filter(has_text="ada · viewer").get_by_role("button", name="Revoke").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert sockets and all(socket.is_closed() for socket in sockets)

    page.locator("[name=next]").evaluate("field => field.value = '/elsewhere.invalid/'")
    sign_in(page, "ada")
    page.wait_for_url(f"{site.url}//elsewhere.invalid/")
    page.goto(site.url)
    expect(cards).to_have_count(1)
    site.run("user", "ada", "--remove")
    expect(page.get_by_role("heading", name="You are not signed in.")).to_be_visible()
    assert site.run("user") == "owner\toperator"
    assert site.inbox(state="allowed")[0]["decided_by"] == "ada"


def test_wrong_passwords_lock_a_name_but_not_its_link(new_site, browser):
    site = new_site()
    assert add(site, "bob") == "bob is a viewer."
    with site.client() as client:
        for _ in range(limits.WRONG_PASSWORDS):
            assert client.post("/sign-in/", data={"name": "BOB", "password": "wrong"}).status_code == 401
    page = browser.open(site, signed_in=False, phone=True, dark=True)
    sign_in(page, "bob")
    expect(page.get_by_role("heading")).to_contain_text("Too many wrong passwords; wait 15 minutes")
    assert accessibility_faults(page) == []
    page.goto(site.run("link", "--user", "bob"))
    page.goto("/access/")
    expect(page.locator("main")).to_contain_text("You are bob, a viewer.")
    assert accessibility_faults(page) == []


def test_signing_in_for_a_download_or_from_a_spent_link_leaves_a_live_overview(agent_site, browser):
    agent, site = agent_site
    add(site, "ada", "--role", "operator")
    page = browser.open(site, "/history/decisions.csv", signed_in=False)
    with page.expect_download():
        sign_in(page, "ada")
    agent.session("Work")
    expect(page.get_by_role("link", name="Work", exact=True)).to_be_visible()

    page = browser.open(site, "/sign-in/spent/", signed_in=False)
    sign_in(page, "ada")
    expect(page.get_by_role("link", name="Work", exact=True)).to_be_visible()
    assert "/sign-in/" not in page.url
