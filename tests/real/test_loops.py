import pytest

from inbox import limits
from tests.rig.marks import on_version_2
from tests.rig.model import ITSELF, call, script
from tests.rig.site import with_limits
from tests.rig.wait import until

MOST_MESSAGES = 4
WAY_OUT = "leave the id out altogether"


def wait_alert(site, words):
    return until(lambda: [i for i in site.inbox() if i["kind"] == "alert" and words in i["summary"]], 70)[0]


def invent_ids(oc):
    return [oc.delegate(f"Try {n}", child=f"invented-{n}") for n in range(limits.FAILURES + 1)]


@pytest.mark.parametrize("talking", [with_limits(TREE_MESSAGES=MOST_MESSAGES)], indirect=True, ids=["short"])
@on_version_2
def test_two_agents_that_wake_each_other_for_ever_come_to_rest(oc, talking):
    talking.allow(oc.directory, "send")
    pong = oc.create("Pong")
    ping = oc.start("Ping", call("site_send", session=r"{{from=.(ses_\w+)}}", message=ITSELF), label=f'from="{pong}"')

    alert = wait_alert(talking, f"more than {MOST_MESSAGES} messages")
    until(lambda: "end your turn now" in oc.model.shown(ping) and not oc.running())
    assert oc.model.shown(pong).count('kind="message"') == MOST_MESSAGES

    assert talking.decide(alert, "dismiss").status_code == 200
    until(lambda: oc.model.shown(pong).count('kind="message"') > MOST_MESSAGES)


# An answer can be read before the script comes to its wait, which then runs its whole length.
@pytest.mark.parametrize(
    "talking", [with_limits(TREE_MESSAGES=MOST_MESSAGES, WAIT_SECONDS=2)], indirect=True, ids=["short"]
)
@on_version_2
def test_an_agent_that_asks_and_waits_for_ever_is_stopped_and_the_person_told_why(oc, talking):
    talking.allow(oc.directory, "ask")
    oracle = oc.create("Oracle")
    question = script(call("site_answer", replyTo=r"{{replyTo=.(ask_\w+)}}", answer="Yes"))
    asker = oc.start("Asker", call("site_ask", session=oracle, question=question), call("site_wait"), {"again": 0})

    wait_alert(talking, "the tree was stopped")
    until(lambda: not oc.running())
    assert oc.model.shown(oracle).count('kind="ask"') == MOST_MESSAGES
    assert oc.model.shown(asker).count('kind="answer"') == MOST_MESSAGES
    assert len([item for item in talking.inbox() if item["kind"] == "alert"]) == 1


def test_an_agent_that_invents_ids_is_told_the_way_out_once(oc, talking):
    root = oc.start("Root", oc.delegate("Real"), *invent_ids(oc), {"hold": "root"} | oc.shell("true"))
    wait_alert(talking, "It has been told to leave the id out.")
    until(lambda: talking.get(f"/api/sessions/{root}/messages")["items"][0]["state"] == "delivered")
    oc.model.release("root")

    until(lambda: WAY_OUT in oc.model.shown(root))
    oc.finish(root)
    assert oc.model.shown(root).count(WAY_OUT) == 1
    assert f"your real children: {oc.find('Real')}" in oc.model.shown(root)
    assert "site_spawn" in oc.model.shown(root)


def test_with_the_tools_off_the_way_out_waits_for_a_person(oc, site):
    root = oc.start("Root", *invent_ids(oc))
    oc.finish(root)
    alert = wait_alert(site, "a session id that does not exist")
    assert WAY_OUT not in oc.model.shown(root)

    assert site.decide(alert, "tell").status_code == 200
    until(lambda: WAY_OUT in oc.model.shown(root))
    assert "site_spawn" not in oc.model.shown(root)
    site.wait_inbox(0)
