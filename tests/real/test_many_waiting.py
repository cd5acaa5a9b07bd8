"""Many HTTP agents wait on a served site that may open few files."""

import http.client
import json
import select
import sys
from contextlib import ExitStack, closing

import psutil

from inbox.server.serving import RESERVED_FILES
from tests.rig.wait import until


def with_open_files(soft, hard):
    code = f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard})); import sessionsite.__main__"
    return [sys.executable, "-c", code]


def start_polls(stack, site, count):
    """One connection for each of `count` sessions, waiting for the decision on that session's request."""
    assert site.inbox() == []
    token = site.run("token", "--role", "agent", "--project", "shop")
    events = [
        {"type": "request", "session": f"s{number}", "id": f"r{number}", "kind": "permission", "action": "deploy"}
        for number in range(count)
    ]
    with site.client(token) as agent:
        agent.post("/api/agent/events", json={"events": events}).raise_for_status()
    polls = []
    for number in range(count):
        poll = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=30)))
        poll.request("GET", f"/api/agent/requests/r{number}?wait=25", headers={"Authorization": f"Bearer {token}"})
        polls.append(poll)
    return polls


def answered(polls):
    ready = select.select([poll.sock for poll in polls], [], [], 0)[0]
    return [poll for poll in polls if poll.sock in ready]


def test_a_waiting_agent_costs_one_socket_and_the_site_raises_its_own_limit_on_files(new_site):
    site = new_site(program=with_open_files(256, 4096))
    process = psutil.Process(site.process.pid)
    with ExitStack() as stack:
        polls = start_polls(stack, site, 300)
        assert site.decide("r299", "allow").status_code == 200
        assert json.load(polls.pop().getresponse())["state"] == "allowed"
        assert site.api.get("/servers/").status_code == 200
        assert process.num_threads() < 30
        assert 300 < process.num_fds() < 360
        assert not answered(polls)


def test_agents_past_a_hard_limit_on_files_are_told_to_come_back_and_pages_still_load(new_site):
    site = new_site(program=with_open_files(256, 256))
    with ExitStack() as stack:
        polls = start_polls(stack, site, 256 - RESERVED_FILES + 10)
        until(lambda: len(answered(polls)) == 10)
        refusal = answered(polls)[0].getresponse()
        assert (refusal.status, refusal.headers["Connection"]) == (429, "close")
        assert "ulimit -n" in json.load(refusal)["detail"]
        assert site.api.get("/").status_code == 200
