"""Fills an empty site with every kind of row, and prints its credentials. Only version 0.1.0 can run this."""

# The modules below are those of 0.1.0, which the import sorter cannot place.
# isort: skip_file

import itertools
import json
import random
import secrets
import time
from unittest.mock import Mock, patch

import django

django.setup()

from inbox import clock, events, limits, projection, sources  # noqa: E402
from inbox.actions import (  # noqa: E402
    access,
    agents,
    asks,
    budgets,
    decide,
    notify,
    outbox,
    people,
    rules,
    sessions,
    spawn,
    stalls,
    steer,
    talk,
    tool_access,
)
from inbox.batch import writing  # noqa: E402
from inbox.management.base import prepare  # noqa: E402
from inbox.models import InboxItem, Message, Server, Site, Token  # noqa: E402

DIFF = "--- src/cart.py\n+++ src/cart.py\n@@ -1 +1 @@\n-return sum(prices)\n+return sum(prices) * vat_rate\n"
CHANNEL = events.Question(text="Which channel?", options=[{"label": "beta"}, {"label": "stable"}])

# Both databases get the same ids, secrets and times, so one record of the answers serves for both.
seeded = random.Random(0)
secrets.token_bytes = lambda count=None: seeded.randbytes(count or 32)
secrets.choice = seeded.choice
time.time_ns = itertools.count(1_790_000_000 * 10**9, 10**6).__next__
source = Mock(forks_copy_cost=False, reading_boots=False, saves_always=True, cascades=True)
source.subagent_effect.return_value = "allow"
sources.connect = lambda *server: source


def add_server(**fields):
    with writing() as batch:
        server = Server(up=True, **fields)
        batch.save(server)
    return server


def tell(server, *told):
    projection.apply(server, [(clock.stamp(), event) for event in told])


def start(server, id, title, project="/projects/shop", **about):
    about |= {"project": project, "directory": project, "agent": "build", "model": "acme/large"}
    tell(server, events.SessionSeen(session=id, title=title, **about), events.StateSeen(session=id, state="working"))


def end(server, id, state="idle", detail=""):
    tell(server, events.StateSeen(session=id, state=state, detail=detail))


def entry(server, session, key, kind, **fields):
    tell(server, events.EntrySeen(session=session, key=key, kind=kind, **fields))


def permission(server, session, id, tool, input, **fields):
    entry(server, session, f"call_{id}", "call", name=tool, input=input, status="running")
    tell(server, events.RequestSeen(session=session, id=id, kind="permission", call=f"call_{id}", **fields))


def command(server, session, id, text):
    tool = "bash" if server.version.startswith("1.") else "shell"
    permission(server, session, id, tool, {"command": text}, action=tool, resources=[text], always=["touch *"])


def edit(server, session, id):
    input = {"path": "/projects/shop/src/cart.py", "oldString": "sum(prices)", "newString": "sum(prices) * vat_rate"}
    asked = {"action": "edit", "resources": ["src/cart.py"], "always": ["*"], "diff": DIFF}
    # The project's folder does not exist, so it cannot be looked at.
    with patch("inbox.addresses.is_local", return_value=True), patch("inbox.edits.stay_inside", return_value=True):
        permission(server, session, id, "edit", input, **asked)


def question(server, session, id):
    tell(server, events.RequestSeen(session=session, id=id, kind="question", questions=[CHANNEL]))


def item_saying(text):
    return InboxItem.objects.get(summary__contains=text).id


def transcripts():
    start(two, "ses_root", "Add tax to the cart", cost=0.5)
    entry(two, "ses_root", "prompt", "prompt", text="Please add tax for the café")
    entry(two, "ses_root", "step", "step", name="acme/large", cost=0.5)
    entry(two, "ses_root", "thought", "thought", text="Rounding matters here")
    entry(two, "ses_root", "text", "text", text="I will delegate the **arithmetic**. 税金を追加")
    entry(two, "ses_root", "note", "note", text="The context was compacted")
    entry(two, "ses_root", "ran", "call", name="shell", input={"command": "pytest checkout"}, text="2 failed", exit=1)
    entry(two, "ses_root", "long", "call", name="read", input={"path": "log"}, text="line of the log\n" * 1500)
    entry(two, "ses_root", "edited", "call", name="edit", input={"path": "src/cart.py"}, diff=DIFF)
    entry(two, "ses_root", "broke", "call", name="read", input={"path": "gone"}, status="failed", text="No such file")
    delegating = {"name": "subagent", "input": {"description": "Delegate", "agent": "general"}, "status": "running"}
    for parent, child, title in (("ses_root", "ses_child", "Work out rates"), ("ses_child", "ses_leaf", "Look it up")):
        entry(two, parent, "delegate", "call", **delegating)
        start(two, child, title, parent=parent, cost=0.25)
        tell(two, events.ChildBound(session=parent, call="delegate", child=child))
    entry(two, "ses_leaf", "error", "error", text="The provider is overloaded")
    entry(two, "ses_leaf", "cut", "call", name="shell", input={"command": "sleep 9"}, status="running")
    end(two, "ses_leaf", "failed", "The provider is overloaded")
    for state in ("idle", "stopped", "retrying"):
        start(one, f"ses_{state}", f"Blog that is {state}", "/projects/blog")
        entry(one, f"ses_{state}", "text", "text", text=f"Last words while {state}")
        end(one, f"ses_{state}", state)
    start(one, "ses_put_away", "Put away here", "/projects/blog")
    end(one, "ses_put_away")
    sessions.shelve("ses_put_away", True)
    start(one, "ses_archived", "Archived in OpenCode", "/projects/blog", archived=True)
    end(one, "ses_archived")
    start(one, "ses_deleted", "Deleted in OpenCode", "/projects/blog")
    tell(one, events.SessionDeleted(session="ses_deleted"))


def requests():
    for action in ("allow", "always", "allow_call", "deny", "deny_and_stop"):
        start(one, f"ses_{action}", f"Decided with {action}", "/projects/blog")
        command(one, f"ses_{action}", f"per_{action}", f"touch {action}.txt")
        decide.decide(f"per_{action}", action, "ada", "Not on a Friday" if action == "deny" else "")
    start(two, "ses_asking", "Asks many things")
    edit(two, "ses_asking", "per_allow_edits")
    decide.decide("per_allow_edits", "allow_edits", "owner")
    for action in ("answer", "dismiss"):
        question(two, "ses_asking", f"que_{action}")
        decide.decide(f"que_{action}", action, "owner", answers=[["stable"]])
    command(two, "ses_asking", "per_elsewhere", "touch elsewhere.txt")
    tell(two, events.RequestSettled(session="ses_asking", id="per_elsewhere", state="allowed"))
    command(two, "ses_asking", "per_expired", "touch expired.txt")
    end(two, "ses_asking")
    command(two, "ses_child", "per_pending", "touch pending.txt")
    edit(two, "ses_child", "per_edit")
    question(two, "ses_child", "que_pending")
    start(one, "ses_waiting", "Waits on OpenCode 1", "/projects/blog")
    command(one, "ses_waiting", "per_one", "touch draft.txt")


def conversations():
    start(two, "ses_billing", "Billing")
    for number, action in enumerate(("allow", "answer", "deny", "expire", "reply", "")):
        start(two, asker := f"ses_asker{number}", f"Asker {number}")
        talk.ask(asker, "ses_billing", f"Which currency for invoice {number}?")
        id = item_saying(f"invoice {number}")
        if action == "expire":
            with writing() as batch:
                asks.expire(batch, batch.item(id), "nobody answered it in 24 hours")
        elif action == "reply":
            decide.decide(id, "allow", "ada")
            talk.answer("ses_billing", id, "Euros, always.")
        elif action:
            decide.decide(id, action, "ada", f"Words that ada typed to {action}")
    source.spawn.return_value = events.SessionSeen(session="ses_spawned", parent="ses_billing", title="Counter")
    for action in ("allow", "deny", ""):
        talk.send("ses_asker0", "ses_billing", f"Prices changed ({action or 'pending'})")
        with writing() as batch:
            billing = batch.session("ses_billing")
        spawn.request(billing, "Counter", f"Count the orders ({action or 'pending'})")
        if action:
            decide.decide(item_saying(f"Prices changed ({action})"), action, "ada")
            decide.decide(item_saying(f"Count the orders ({action})"), action, "ada")
    talk.report("ses_child", "Halfway through the rates")
    read = steer.send_message("ses_idle", "This one was read", "ada")
    outbox.flush(one)
    outbox.flush(two)
    for message in (read, Message.objects.get(kind="task")):
        server = message.session.server
        end(server, message.session_id, "working")
        entry(server, message.session_id, message.id, "prompt", text=message.text)
        entry(server, message.session_id, "reading", "step")
        entry(server, message.session_id, "reply", "text", text="Forty-two orders")
        end(server, message.session_id)
    outbox.flush(two)
    source.deliver.side_effect = sources.Gone("The server has no such session.")
    outbox.deliver(one, steer.send_message("ses_idle", "This one failed", "ada"))
    sessions.withdraw(steer.send_message("ses_idle", "This one was withdrawn", "ada").id, "ada")
    steer.send_message("ses_idle", "This one is queued", "ada")


def failing_call(session, key, tool, input):
    for status in ("running", "failed"):
        entry(two, session, key, "call", name=tool, input=input, status=status)


def alerts():
    for id in ("ses_looping", "ses_dismissed"):
        start(two, id, f"Fails again in {id}")
        for attempt in range(limits.FAILURES):
            failing_call(id, f"try{attempt}", "shell", {"command": f"make {id}"})
    decide.decide(item_saying("make ses_dismissed"), "dismiss", "ada")
    start(two, "ses_inventing", "Invents ids")
    for attempt in range(limits.FAILURES):
        failing_call("ses_inventing", f"try{attempt}", "subagent", {"sessionID": "invented"})
    start(two, "ses_costly", "Spends too much")
    budgets.set_budget("1.5", "ada", session_id="ses_costly")
    tell(two, events.SessionSeen(session="ses_costly", cost=2))
    end(two, "ses_costly", "stopped")
    start(two, "ses_chatty", "Talks too much")
    start(two, "ses_stalled", "Makes no progress")
    with writing() as batch:
        for _ in range(limits.TALK + 1):
            talk.count(batch, batch.session("ses_chatty"))
        stalled = batch.session("ses_stalled")
        stalled.progress_at -= clock.HOUR
        batch.save(stalled)
    stalls.sweep()


def http_agent():
    secret = agents.new_token("deploys", "Release bot")
    told = [
        events.SessionSeen(session="deploy-1", title="Release 1.4"),
        events.StateSeen(session="deploy-1", state="working"),
        events.RequestSeen(session="deploy-1", id="push", kind="permission", action="bash", input={"command": "push"}),
        events.RequestSeen(session="deploy-1", id="channel", kind="question", questions=[CHANNEL]),
    ]
    agents.report(access.find(secret, "api").server, told, "digest")
    decide.decide("channel", "answer", "ada", answers=[["beta"]])
    steer.send_message("deploy-1", "Mind the changelog", "ada")
    return secret


def credentials():
    people.save("bob", "viewer", "bob's long password")
    people.save("eve", "operator", "eve's long password")
    made = {"operator": access.new_token(None), "viewer": access.new_token(None, "bob")}
    made |= {"removed": access.new_token(None, "eve"), "revoked": access.new_token(None)}
    people.remove("eve")
    with writing() as batch:
        access.revoke_all(batch, Token.objects.filter(hash=access.digest(made["revoked"])))
    made["cookie"], made["key"] = access.use_link(access.new_link().split("/")[-2])
    return made | {"link": access.new_link(), "tools": tool_access.issue(two)}


prepare()
Site.objects.update(url="http://127.0.0.1:8470", local_url="http://127.0.0.1:8470", tools="on")
one = add_server(origin="flag", url="http://one.invalid:4096", version="1.19.5")
two = add_server(origin="page", url="http://two.invalid:4096", version="2.2.5", password="server password")
add_server(origin="found", url="http://dropped.invalid:4096", version="1.19.5", followed=False)
add_server(origin="service", url="http://service.invalid:4096", version="2.2.5")
people.save("ada", "operator", "ada's long password")
transcripts()
requests()
conversations()
alerts()
rules.set_policies("/projects/blog", {"ask": "allow", "send": "review", "spawn": "deny"}, "ada")
budgets.set_budget("37", "ada", project="/projects/blog")
notify.add("ntfy://notices.invalid/topic", True, "ada")
print(json.dumps({"agent": http_agent(), **credentials(), "now": clock.now()}))
