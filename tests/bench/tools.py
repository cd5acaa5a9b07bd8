"""Each agent tool over HTTP, with 10,000 sessions stored in the caller's own project."""

import re
import statistics
import time

from tests.bench import seed
from tests.bench.report import Figure, Goal
from tests.bench.seed import session_id, title
from tests.rig.opencode import OpenCode
from tests.rig.site import Site

SESSIONS = 10_000
# A tree may hold no more spawns than this.
CALLS = 20
ROWS = {"agent_tools": Goal(at_most=20)}


def run(rows, options):
    if options.only == "peer":
        return
    with OpenCode(2, timed=True) as oc, Site(oc) as site:
        # Only a spawn asks OpenCode anything before it answers, so only its callers are real.
        spawners = [oc.start("Spawner", oc.shell("echo ready")) for _ in range(options.runs)]
        for spawner in spawners:
            oc.finish(spawner)
            site.wait_state(spawner, "idle")
        count = CALLS * options.runs
        secrets = seed.within(site, _prepare, seed.seed(site, SESSIONS), count)
        with site.client(secrets[0]) as seeded, site.client(secrets[1]) as real:
            times = {}

            def call(name, caller, expected, client=seeded, note="", **arguments):
                params = {"name": name, "arguments": arguments, "_meta": {"ai.opencode/sessionID": caller}}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                start = time.perf_counter()
                response = client.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
                times.setdefault(name + note, []).append((time.perf_counter() - start) * 1000)
                found = re.search(expected, response.json()["result"]["content"][0]["text"])
                assert found, response.text
                return found[0]

            for n in range(count):
                caller, other = session_id(n), count + n
                call("get_current_session_id", caller, caller)
                call("list_sessions", caller, "top-level")
                ask = call("ask", caller, r"ask_\w+", session=title(other), question="Which port?")
                call("answer", session_id(other), "Your answer is for", replyTo=ask, answer="8080")
                call("send", caller, "on its way", session=title(other), message="Thanks.")
                call("send_message_to_parent", session_id(n, 1), "on its way", message="Half done.")
                call("wait", caller, "A message follows", note=" (a message is there)")
                call("spawn", spawners[n // CALLS], "reviewed", real, " (held for review)", title="Help", prompt="Go.")
    for row in rows:
        for name, taken in times.items():
            yield Figure(row, f"{name}, median ms", statistics.median(taken), goal=ROWS[row])


def _prepare(seeded_id, callers):
    """Returns the credentials of the seeded server and of the real one."""
    from inbox.models import Message, Server
    from inbox.store.batch import writing
    from inbox.talk import policies, tool_credentials

    real = Server.objects.get(followed=True)
    # An agent can address only the sessions of a followed server.
    Server.objects.filter(id=seeded_id).update(followed=True)
    policies.set_policies(seed.PROJECT, {"ask": "allow", "send": "allow"}, "owner")
    with writing() as batch:
        for n in range(callers):
            batch.save(Message(session_id=session_id(n), kind="note", text="News.", state="delivered", wake=False))
    return [tool_credentials.issue(server) for server in (Server.objects.get(id=seeded_id), real)]
