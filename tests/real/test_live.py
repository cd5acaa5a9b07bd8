"""Pages that are left open stay true, and can be read and steered."""

from difflib import unified_diff

from playwright.sync_api import expect

from tests.rig.browser import accessibility_faults
from tests.rig.marks import on_version_2
from tests.rig.model import call, together
from tests.rig.wait import until

# All that the server drew, one line to a node, without what the clock or the person adds.
OUTLINE = """() => {
  const lines = node => {
    if (!node.tagName) return node.data.trim() || []
    const own = [...node.attributes].filter(({ name }) => !/^data-(user|htmx)/.test(name))
    const inside = node.matches("time") ? [] : [...node.childNodes].flatMap(lines)
    return [`<${node.tagName} ${own.map(({ name, value }) => `${name}=${value}`).sort().join(" ")}>`, ...inside, "</>"]
  }
  return [document.title, ...[...document.body.children].flatMap(lines)]
}"""


def assert_equal_to_fresh(*pages):
    for page in pages:
        fresh = page.context.new_page()

        def equal(page=page, fresh=fresh):
            fresh.goto(page.url)
            differences = list(unified_diff(page.evaluate(OUTLINE), fresh.evaluate(OUTLINE)))
            assert not differences, "\n".join(differences)
            return True

        until(equal, 10)
        fresh.close()


def open_session(page, session):
    tab = page.context.new_page()
    tab.goto(page.locator(f"[data-session={session}] .title").get_attribute("href"))
    return tab


def many_calls(oc, count):
    return together(*(oc.shell(f"echo line-{number}-out") for number in range(count)))


@on_version_2
def test_pages_kept_open_through_a_busy_run_equal_fresh_ones(oc, site, page):
    doomed = oc.start("Doomed", {"say": "Bye"}, directory=oc.project("billing"))
    deep = oc.delegate("Deep", oc.shell("touch deep"))
    root = oc.start(
        "Root",
        {"hold": "begin"} | many_calls(oc, 62),
        together(oc.delegate("Middle", oc.shell("echo hi"), deep), oc.delegate("Broken", {"fail": 400})),
        {"say": "Some **words** that come one by one", "drip": 0.03, "pause": "end"},
    )
    session = open_session(page, root)
    oc.model.release("begin")
    [item] = site.wait_inbox(1, timeout=60)
    middle = open_session(page, oc.find("Middle"))
    assert_equal_to_fresh(page, session)

    site.decide(item, "allow")
    expect(session.locator(".prose")).to_contain_text("one by one")
    oc.api("PATCH", f"{'/api' * (oc.major == 2)}/session/{root}", {"title": "Renamed"})
    expect(session.locator("h1")).to_have_text("Renamed")
    assert_equal_to_fresh(page, session, middle)

    site.kill()
    oc.delete(doomed)
    oc.model.release("end")
    oc.finish(root)
    site.start()
    site.wait_state(root, "idle")
    expect(page.locator(f"[data-session={doomed}]")).to_have_count(0)
    expect(session.locator("#entries > *")).to_have_count(60)
    assert_equal_to_fresh(page, session, middle)

    session.get_by_role("button", name="Show older entries").dispatch_event("click")
    expect(session.locator("#entries summary", has_text="echo line-")).to_have_count(62)
    expect(session.locator("#older")).to_be_hidden()
    first = session.locator("#entries details", has_text="echo line-0-out")
    first.locator("summary").click()
    expect(first.locator(".output")).to_have_text("line-0-out")

    page.get_by_text("2 finished").click()
    page.get_by_text("1 finished").click()
    expect(page.locator(".row .title")).to_have_count(4)


def test_a_subtask_shows_its_work_in_its_parents_page_which_can_stop_it_and_send_a_message(oc, site, page):
    missing = call("read", **{"filePath" if oc.major == 1 else "path": "missing.txt"})
    root = oc.start(
        "Root",
        oc.delegate(
            "Child", {"hold": "one"} | oc.shell("echo hi"), {"hold": "two"} | missing, {"hold": "3", "fail": 400}
        ),
        oc.delegate("Endless", oc.shell("sleep 600")),
    )
    session = open_session(page, root)
    subtask = session.locator(".subtask", has_text="Child")
    expect(subtask).to_be_visible()
    oc.model.release("one")
    expect(subtask).to_contain_text("echo hi")
    oc.model.release("two")
    expect(subtask.locator(".line", has_text="missing.txt")).to_contain_text("failed")
    oc.model.release("3")
    expect(subtask).to_contain_text("scripted failure")

    expect(session.locator(".subtask", has_text="Endless")).to_contain_text("sleep 600")
    session.get_by_role("button", name="Stop tree").click()
    until(lambda: not oc.running())
    expect(session.get_by_role("button", name="Stop tree")).to_have_count(0)

    oc.prompt(root, {"say": "Ready"})
    expect(session.locator(".prose", has_text="Ready")).to_be_visible()
    field = session.get_by_label("Message to Root")
    field.fill("Carry <b>on</b>")
    field.press("Control+Enter")
    expect(field).to_have_value("")
    until(lambda: "Carry <b>on</b>" in oc.model.shown(root))
    expect(session.locator("#entries .prompt", has_text="Carry <b>on</b>")).to_have_count(1)
    expect(session.locator(".unsent")).to_have_count(0)


def test_no_page_has_a_fault_that_axe_can_find(oc2, new_site, browser):
    oc, site = oc2, new_site(oc2)
    oc.finish(oc.start("Done", {"say": "All done."}))
    form = oc.questions(oc.question("Size?", "small", "large"), oc.question("With?", "ham", "egg", multiple=True))
    root = oc.start(
        "Root",
        {"say": "# Plan\n\nFirst `look`."} | oc.delegate("Broken", {"fail": 400}),
        together(
            oc.edit("src/cart.py", "sum", "max"), oc.delegate("Child", form), oc.delegate("Shell", oc.shell("touch x"))
        ),
    )
    site.decide(next(item for item in site.wait_inbox(3) if item["session_id"] == oc.find("Shell")), "deny")
    faults = []
    # The colours do not depend on the size of the screen, so each scheme needs only one.
    for phone in (False, True):
        page = browser.open(site, phone=phone, dark=phone)
        links = page.locator(f"[data-go], [data-session={root}] .title")
        for path in [link.get_attribute("href") for link in links.all()]:
            page.goto(path)
            faults += [f"{path} {phone=}: {fault}" for fault in accessibility_faults(page)]
    assert not faults, "\n".join(faults)


def test_what_the_first_load_drew_leaves_nothing_behind(oc2, new_site, browser):
    site = new_site(oc2)
    session = oc2.start("Work", oc2.shell("touch x"))
    site.wait_inbox(1)
    page = browser.open(site)
    oc2.delete(session)
    expect(page.get_by_text("Nothing waits on you.")).to_be_visible()
    expect(page.get_by_text("No sessions yet.")).to_be_visible()
