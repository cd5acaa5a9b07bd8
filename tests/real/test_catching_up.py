"""What Sessionsite learns by asking, after a break or when a call fails, is what OpenCode has."""

from tests.rig.failures import FAILURES
from tests.rig.model import call
from tests.rig.proxy import Proxy
from tests.rig.wait import until


def reconnect(site, proxy):
    connections = site.log.count("Following OpenCode")
    proxy.cut()
    proxy.resume()
    until(lambda: site.log.count("Following OpenCode") > connections)


def test_a_list_a_transcript_and_a_reply_that_each_fail_once_lose_nothing(oc, proxy, new_site):
    site = new_site(proxy)
    command = oc.shell("touch a")
    oc.start("First", command)
    first = site.wait_inbox()[0]

    proxy.refuse()
    second = oc.start("Second", command, command)
    oc.wait_pending(2)
    proxy.fail(r"GET \S*/permission", FAILURES["500"])
    reconnect(site, proxy)
    (granted,) = [item for item in site.wait_inbox(2) if item["id"] != first["id"]]
    assert site.item(first)["state"] == "pending"

    proxy.fail("POST .*/reply", FAILURES["500"], after=True)
    assert "Nothing was sent" not in site.decide(granted, "allow_call").text
    oc.finish(second)
    until(lambda: {item["decided_by"] for item in site.inbox(state="allowed")} == {"owner", "owner’s grant"})

    proxy.refuse()
    broken, sound = (oc.start(title, oc.shell("ls")) for title in ("Broken", "Sound"))
    oc.finish(broken)
    oc.finish(sound)
    proxy.fail(f"GET .*/{broken}/message", FAILURES["HTML 404"], times=1000)
    reconnect(site, proxy)
    until(lambda: site.tool_calls(sound) and f"A call for {broken} failed" in site.log)
    proxy.failing = None
    until(lambda: site.tool_calls(broken))


def test_version_2s_failures_retries_agents_and_lone_permissions_are_as_it_has_them(oc2, new_site):
    with Proxy(oc2) as proxy:
        site = new_site(proxy)
        switched, asked = oc2.start("Switched"), oc2.create("Asked")
        oc2.finish(switched)
        oc2.api("POST", f"/api/session/{switched}/agent", {"agent": "plan"})
        oc2.api("POST", f"/api/session/{asked}/permission", {"action": "shell", "resources": ["touch a"]})
        item = site.wait_inbox()[0]
        until(lambda: site.session(switched)["agent"] == "plan")
        oc2.prompt(asked)
        oc2.finish(asked)

        proxy.refuse()
        failed, limited = oc2.start("Failed", {"fail": 400}), oc2.start("Limited", {"fail": 429})
        oc2.finish(failed)
        until(lambda: oc2.messages(limited)[-1].get("retry"))
        oc2.api("POST", f"/api/session/{failed}/agent", {"agent": "plan"})
        reconnect(site, proxy)

        until(lambda: "scripted failure" in (site.session(failed)["detail"] or ""))
        assert (site.session(failed)["state"], site.session(failed)["agent"]) == ("failed", "plan")
        site.wait_state(limited, "retrying")
        assert site.item(item)["state"] == "pending"
        assert site.decide(item, "allow").json()["state"] == "allowed"


def test_version_1_is_sent_the_last_prompts_agent_and_its_summary_is_not_last_words(new_opencode, new_site):
    oc = new_opencode(1, boot=False)
    oc.env["OPENCODE_EXPERIMENTAL_PLAN_MODE"] = "true"
    oc.boot()
    site = new_site(oc)
    session = oc.start("Plan", call("plan_exit"), {"say": "Built."}, agent="plan")
    site.decide(site.wait_inbox()[0], "answer", text="Yes")
    site.wait_state(session, "idle")
    last_words = site.session(session)["last_words"]

    oc.api("POST", f"/session/{session}/summarize", {"providerID": "rig", "modelID": "scripted"})
    until(lambda: site.get("/api/search", q="Untitled")["items"])
    assert site.session(session)["last_words"] == last_words

    message = site.send(session, "Go on").json()["id"]
    sent = until(lambda: [body["info"] for body in oc.messages(session) if body["info"]["id"] == message])
    assert sent[0]["agent"] == "build"
