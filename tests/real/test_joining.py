"""Agents that are not OpenCode join a served site."""

from concurrent.futures import ThreadPoolExecutor

from sessionsite.client import Agent
from tests.rig.model import call


def test_a_token_from_the_command_reports_and_its_long_polls_end_with_the_news(new_site):
    site = new_site()
    for flags in (["--role", "agent"], ["--project", "shop"]):
        refused = site.attempt("token", *flags)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "--project" in refused.stderr and len(refused.stderr.splitlines()) == 1

    events = [
        {"type": "session", "session": "a", "title": "Deploy"},
        {"type": "state", "session": "a", "state": "working"},
        {"type": "request", "session": "a", "id": "r", "kind": "permission", "action": "deploy"},
    ]
    with site.client(site.run("token", "--role", "agent", "--project", "shop")) as agent, ThreadPoolExecutor() as pool:

        def poll(path):
            """Starts a long poll, and sees a shorter one that began after it run out."""
            long = pool.submit(agent.get, f"/api/agent/{path}", params={"wait": 25})
            assert agent.get(f"/api/agent/{path}", params={"wait": 0.3}).elapsed.total_seconds() >= 0.3
            assert not long.done()
            return lambda: long.result(10).json()

        assert agent.post("/api/agent/events", json={"events": events}).json() == {"stops": []}
        assert site.session("a")["project"] == "shop"
        assert agent.post("/api/agent/events", content=b" " * (8 * 2**20 + 1)).status_code == 413

        news = poll("requests/r")
        site.decide("r", "deny", text="Not today")
        assert news() == {"state": "denied", "action": "deny", "text": "Not today", "answers": [], "stops": []}

        news = poll("inbox")
        site.send("a", "Try tomorrow")
        [message] = news()["messages"]
        assert message["text"] == "Try tomorrow"
        agent.post("/api/agent/inbox/ack", json={"messages": [message["id"]]})

        news = poll("inbox")
        site.stop_session("a")
        assert news() == {"messages": [], "stops": ["a"]}


def test_the_python_client_asks_an_opencode_session_and_gets_its_answer(oc, talking):
    answer = call("site_answer", replyTo='{{replyTo="([^"]+)"}}', answer="Euros, always.")
    target = oc.start("Billing", {"say": "Ready."}, answer)
    oc.finish(target)
    talking.wait_state(target, "idle")
    talking.allow(oc.directory, "ask")

    token = talking.run("token", "--role", "agent", "--project", oc.directory.name)
    with Agent(talking.url, token, timeout=30) as agent, agent.session("Shop") as shop:
        assert shop.ask("Billing", "Which currency?") == "Euros, always."
    oc.finish(target)
    assert f'<site-message kind="ask" from="{shop.id}" title="Shop"' in oc.model.shown(target)
    assert oc.model.shown(target).count("Which currency?") == 1
