"""What is accepted reaches its agent once, whatever goes wrong on the way."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.real.test_asking import ANSWER, ASK, billing
from tests.rig.marks import on_version_2
from tests.rig.model import call, script
from tests.rig.proxy import Proxy
from tests.rig.wait import until

DELIVERY = rb"POST \S+/(prompt_async|synthetic)"


class Tripwire(Proxy):
    """Kills a site at its next delivery: before OpenCode gets it, or in place of OpenCode's response."""

    victim = None

    def kill_at_delivery(self, site, passed_on):
        self.victim, self.passed_on = site, passed_on

    def _record(self, link, data):
        super()._record(link, data)
        if not (self.victim and re.match(DELIVERY, data)):
            return
        # The process, since the link is closed twice, and the site may have been started again by the second time.
        process, self.victim, close = self.victim.process, None, link.close
        # Else the event stream would tell it of the delivery.
        self.stall()
        link.flowing.set()
        link.doomed, link.close = True, lambda: (process.kill(), close())
        if not self.passed_on:
            raise ConnectionAbortedError


@pytest.fixture
def proxy(oc):
    with Tripwire(oc) as line:
        yield line


@pytest.fixture
def site(oc, proxy, new_site):
    """As `talking`, but through the proxy."""
    site = new_site(proxy)
    until(lambda: "Following OpenCode" in site.log)
    site.run("tools", "on")
    copy = oc.home / f".config/opencode/plugins/proxied-{site.port}.js"
    if oc.major == 1:
        # The plugin finds its secret by the server's own port.
        text = (site.home / ".config/opencode/plugins/sessionsite.js").read_text()
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text.replace(f'"{proxy.port}"', f'"{oc.port}"'))
        oc.api("POST", "/global/dispose")
    oc.wait_tools(oc.directory)
    yield site
    copy.unlink(missing_ok=True)


def test_a_message_is_read_once_though_we_die_before_delivering_it_and_before_recording_it(oc, proxy, site):
    target = billing(oc, site)
    asker = oc.start("Shop", ASK)
    oc.finish(asker)
    item = site.wait_inbox()[0]
    proxy.refuse()
    proxy.kill_at_delivery(site, passed_on=False)
    assert site.decide(item, "allow").is_success
    proxy.resume()
    site.process.wait(30)
    assert len(oc.model.requests(target)) == 1

    proxy.kill_at_delivery(site, passed_on=True)
    # It may die before it has answered once.
    with suppress(RuntimeError):
        site.start()
    site.process.wait(30)
    until(lambda: "Which currency?" in oc.model.shown(target))
    oc.finish(target)

    proxy.cut()
    site.start()
    # The outbox keeps its order, so a repeat would come before this.
    site.send(target, "Anything else?")
    until(lambda: "Anything else?" in oc.model.shown(target))
    oc.finish(target)
    assert oc.model.shown(target).count("Which currency?") == 1
    assert len(oc.model.requests(target)) == 3


def test_a_report_that_its_parent_never_ran_on_shows_as_unseen_and_wakes_it(oc, talking, browser):
    report = call("site_send_message_to_parent", message="Half way.")
    parent = oc.start(
        "Parent", call("site_spawn", title="Child", prompt=script(report, {"hold": "child"})), {"hold": "parent"}
    )
    until(lambda: oc.model.holding("parent"))
    talking.decide(talking.wait_inbox()[0], "allow")
    line = browser.open(talking, f"/sessions/{parent}/").locator(".prompt", has_text="Report from Child")
    expect(line).to_contain_text("delivered, not yet seen")
    assert "Half way." not in oc.model.shown(parent)

    oc.interrupt(parent)
    oc.model.release("parent")
    until(lambda: "Half way." in oc.model.shown(parent))
    expect(line).to_contain_text("· seen")
    assert oc.model.shown(parent).count("Half way.") == 1


@pytest.mark.long
@on_version_2
def test_a_long_wait_ends_in_a_plain_nothing_yet_and_the_next_gets_the_answer(oc, talking):
    billing(oc, talking, ANSWER)
    asker = oc.start("Shop", ASK, call("site_wait"), call("site_wait"))
    until(lambda: "Nothing yet. Call site_wait again" in oc.model.shown(asker), 60)
    talking.decide(talking.wait_inbox()[0], "allow")
    oc.finish(asker)

    assert oc.model.shown(asker).count("Euros, always.") == 1
    assert {each["status"] for each in talking.tool_calls(asker)} == {"completed"}
