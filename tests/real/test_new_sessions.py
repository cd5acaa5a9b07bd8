"""Starting, resuming and archiving sessions from the page, and taking a message back."""

from playwright.sync_api import expect

from inbox.control import prompts, withdrawing
from inbox.sync import outbox
from tests.rig.model import script
from tests.rig.wait import until

pytest_plugins = ["tests.world"]


def test_a_session_starts_as_chosen_never_reads_a_withdrawn_message_and_is_archived(oc, site, browser):
    oc.create("Earlier")
    until(site.trees)
    page = browser.open(site, "/new/")
    page.get_by_label("Agent").select_option("plan")
    page.get_by_label("Model").select_option("rig/second")
    with page.expect_response("**/choices/"):
        page.get_by_label("Folder").dispatch_event("change")
    expect(page.locator("#choices option[selected]")).to_have_text(["plan", "rig/second"])
    page.get_by_label("What should it do?").fill(f"Plan the café\n{script({'hold': 'first'})}")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Plan the café")
    root = oc.find("Plan the café")
    until(lambda: oc.model.holding("first"))
    expect(page.locator(".facts")).to_contain_text("plan · second")
    assert oc.session(root)["agent"] == "plan"

    # 1.x puts a message into the transcript at once.
    if oc.major == 2:
        site.send(root, "Never mind")
        unsent = page.locator(".unsent").filter(has_text="Never mind")
        expect(unsent).to_contain_text("delivered, not yet seen")
        unsent.get_by_role("button", name="Withdraw").click()
        expect(unsent).to_have_count(0)
    oc.model.release("first")
    oc.finish(root)
    assert [request["model"] for request in oc.model.requests(root)] == ["second"]

    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_role("button", name="Unarchive")).to_be_visible()
    page.goto("/")
    expect(page.locator("[data-session]").filter(has_text="Earlier")).to_have_count(1)
    row = page.locator(f'[data-session="{root}"]')
    expect(row).to_have_count(0)
    oc.prompt(root, {"hold": "again"})
    expect(row).to_be_visible()
    until(lambda: oc.model.holding("again"))
    assert "Never mind" not in oc.model.shown(root)


def test_resuming_after_a_crash_continues_the_same_child(oc, site, browser):
    # The second step is what the parent does once it is told the id.
    again = oc.delegate("Child", {"say": "picked up"}, child=r"{{Its session id is (ses_\w+)}}")
    root = oc.start("Root", oc.delegate("Child", {"hold": "crash"}), again)
    child = oc.find("Child")
    until(lambda: oc.model.holding("crash"))
    page = browser.open(site, f"/sessions/{root}/")
    expect(page.locator(".subtask")).to_contain_text("Child")
    oc.kill()
    oc.boot()

    resume = page.get_by_role("button", name="Resume this subagent")
    resume.click(timeout=40_000)
    until(lambda: site.session(child)["last_words"] == "picked up")
    site.wait_state(root, "idle", field="tree_state")
    assert oc.children(root) == [child]
    expect(resume).to_have_count(0)


def test_a_message_withdrawn_in_time_is_not_sent_and_one_on_its_way_reads_delivered(world):
    world.start("root")
    first, second = (prompts.send_message("root", text, "owner") for text in ("One", "Two"))
    world.source.deliver.side_effect = lambda *_, **__: [withdrawing.withdraw(m.id, "owner") for m in (first, second)]
    outbox.flush(world.server)
    assert [call.args[1] for call in world.source.deliver.call_args_list] == [first.id]
    assert {m.text: m.state for m in world.messages("root")} == {"One": "delivered", "Two": "cancelled"}
