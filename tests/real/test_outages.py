"""A server that dies, goes silent or floods us is never misreported, and never holds up a page."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import psutil
import pytest
from playwright.sync_api import expect

from inbox import limits
from inbox.web.live.feeds import UNACKNOWLEDGED
from tests.real.test_live import assert_equal_to_fresh
from tests.rig.proxy import Proxy
from tests.rig.wait import until

# While `held` is a list, the page's own code hears nothing from its socket.
DOZE = """window.WebSocket = class extends WebSocket {
  constructor(...options) {
    super(...options)
    this.addEventListener("message", event => {
      if (!window.held) return
      event.stopImmediatePropagation()
      held.push(() => this.onmessage(event))
    })
  }
}"""
WAKE = "() => { const frames = held; held = null; frames.forEach(read => read()); return frames.length }"


def test_sessions_are_unknown_while_their_server_is_dead_and_its_calls_interrupted_afterwards(oc, site, page):
    root = oc.start("Root", oc.delegate("Child", oc.shell("sleep 600")))
    child = oc.find("Child")
    row = page.locator(f"[data-session={child}]").last
    expect(row).to_contain_text("sleep 600")

    oc.kill()
    expect(row).to_contain_text("unknown since")
    assert [session["state"] for session in site.tree(root)] == ["unknown", "unknown"]

    oc.boot()
    for session in (root, child):
        until(lambda session=session: [call["status"] for call in site.tool_calls(session)] == ["interrupted"])
    assert not oc.running()
    assert {session["state"] for session in site.tree(root)} <= {"idle", "stopped"}
    assert site.tool_calls(root)[0]["child_id"] == child
    expect(page.get_by_text("unknown since")).to_have_count(0)
    page.goto(f"/sessions/{child}/")
    expect(page.locator("#entries summary", has_text="sleep 600")).to_contain_text("interrupted")


@pytest.mark.long
def test_a_silent_stream_is_reopened_within_three_heartbeats_and_a_quiet_one_is_left_alone(oc1, new_site):
    streams = "GET /global/event"
    with Proxy(oc1) as silent, Proxy(oc1) as quiet:
        sites = new_site(silent), new_site(quiet)
        until(lambda: all("Following OpenCode" in site.log for site in sites))
        silent.stall()
        oc1.start("Root", oc1.shell("touch x"))
        [item] = sites[1].wait_inbox()
        assert not sites[0].inbox()

        heartbeats = (event for event in oc1.events() if event["payload"]["type"] == "server.heartbeat")
        assert len(list(islice(heartbeats, 3))) == 3
        assert (silent.count(streams), quiet.count(streams)) == (2, 1)
        assert [found["id"] for found in sites[0].wait_inbox()] == [item["id"]]
        assert ["gone silent" in site.log for site in sites] == [True, False]


@pytest.mark.parametrize("major", [1, 2], ids=["v1", "v2"])
def test_six_megabytes_of_output_break_no_stream_fill_no_page_and_are_a_click_away(
    major, new_opencode, new_site, browser
):
    oc = new_opencode(major, config={"tool_output": {"max_bytes": 10**7, "max_lines": 10**6}})
    output = "".join(f"{number:0999}\n" for number in range(1, 6001))
    (oc.directory / "big").write_text(output)
    with Proxy(oc) as proxy:
        site = new_site(proxy)
        until(lambda: "Following OpenCode" in site.log)
        root = oc.start("Root", oc.shell("cat big"))
        until(lambda: site.tool_calls(root)[0]["status"] == "completed", 60)
        oc.start("Next", oc.shell("touch next"))
        site.wait_inbox()
        assert proxy.count(r"GET \S+/event") == 1
        call = site.tool_calls(root)[0]
        assert call["cut"]
        assert len(call["output"]) < limits.STORED_OUTPUT + 100

        page = browser.open(site, f"/sessions/{root}/")
        page.locator("#entries summary", has_text="cat big").click()
        link = page.get_by_role("link", name="Show all").get_attribute("href")
        assert len(page.content()) < 100_000
        if major == 1:
            # It drops whatever it has not yet read when the command exits.
            parts = [part for message in oc.messages(root) for part in message["parts"]]
            output = next(part["state"]["output"] for part in parts if part["type"] == "tool")
        assert site.api.get(link).text.split() == output.split()


def test_the_page_of_five_thousand_calls_is_no_bigger_than_that_of_a_hundred(agent_site):
    agent, site = agent_site
    sizes = []
    for count in (100, 5000):
        session = agent.session("Busy")
        calls = [{"type": "entry", "kind": "call", "name": "read", "key": str(number)} for number in range(count)]
        for start in range(0, count, limits.BATCH_EVENTS):
            session.report(*calls[start : start + limits.BATCH_EVENTS])
        assert site.get(f"/api/sessions/{session.id}/tool-calls", limit=0)["count"] == count
        sizes.append(len(site.api.get(f"/sessions/{session.id}/").raise_for_status().text))
    assert sizes[1] < sizes[0] * 1.1


def test_in_a_flood_a_page_that_stops_reading_is_sent_no_more_holds_up_no_other_and_catches_up(agent_site, browser):
    agent, site = agent_site
    root = agent.session("Root")
    children = [root.child(f"Child {number}") for number in range(30)]
    awake, asleep = browser.open(site), browser.open(site)
    asleep.add_init_script(DOZE)
    asleep.reload()
    asleep.evaluate("window.held = []")

    def flood(seconds):
        """Each second holds fifty updates of each child."""
        for second in seconds:
            for tenth in range(10):
                about = {"type": "entry", "kind": "text", "status": "running", "key": str(second)}
                texts = ["word " * (tenth * 5 + update + 1) for update in range(5)]
                cost = {"type": "session", "cost": second + tenth / 10}
                root.report(
                    *(about | {"session": child.id, "text": text} for child in children for text in texts),
                    *(cost | {"session": child.id} for child in children),
                )

    flood(range(3))
    process = psutil.Process(site.process.pid)
    before = process.memory_info().rss
    with ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood, range(3, 10))
        root.request_approval("shell", command="touch amid")
        expect(awake.locator("[data-item]")).to_contain_text("touch amid")
        flooding.result()
    assert process.memory_info().rss - before < 30 * 2**20
    root.report({"type": "session", "title": "Renamed"})
    expect(awake.locator(f"[data-session={root.id}] .title").first).to_have_text("Renamed")

    # Its two lanes are counted apart.
    assert UNACKNOWLEDGED <= asleep.evaluate(WAKE) <= 2 * UNACKNOWLEDGED
    expect(asleep.locator("[data-item]")).to_contain_text("touch amid")
    assert_equal_to_fresh(awake, asleep)
