"""Compares what Sessionsite says with the scripts and with OpenCode. Each check yields (kind, what is wrong)."""

import json
import re
from collections import Counter

from tests.chaos.trees import name_of, words_for

LOST, DEAD, TWICE = "requests lost", "dead requests shown", "decisions sent twice"
ASTRAY, DOUBLED, DROPPED = "decisions sent to the wrong request", "messages doubled", "messages lost"
UNTRUE = "other differences"
KINDS = [LOST, DEAD, TWICE, ASTRAY, DOUBLED, DROPPED, UNTRUE]
OUTCOMES = {"allow": "allowed", "deny": "denied", "answer": "answered"}


def inbox(run):
    shown = {item["id"]: item for item in run.site.inbox()}
    pending = {request.id for request in run.oc.pending()}
    for id in pending:
        if id not in shown or not {"allow", "answer"} & set(shown[id]["actions"]):
            yield LOST, shown.get(id, id)
    for id in shown.keys() - pending:
        yield DEAD, shown[id]


def states(run):
    running = run.oc.running()
    shown = {session["id"]: session["state"] for session in run.site.trees()}
    for tree in run.trees:
        state = shown.get(tree.root, "unknown")
        if state == "unknown" or (state in ("working", "waiting")) != (tree.root in running):
            yield UNTRUE, f"{tree.root} reads {state}; running in OpenCode: {tree.root in running}"


def replies(run):
    """What OpenCode answered to each try at each reply."""
    tries = {}
    for line, status in run.proxy.exchanges:
        if re.match(r"POST .*/reply", line):
            tries.setdefault(line.partition("?")[0], []).append(status)
    return tries


def decisions(run):
    for line, statuses in replies(run).items():
        # A reply that the line lost must be repeated. OpenCode takes the repeat only if it never took the first.
        if any(statuses[:-1]) or (statuses[1:] and statuses[-1] not in (200, 204, None)):
            yield TWICE, f"{line} was answered {statuses}"
    yield from ((TWICE, id) for id, count in Counter(run.driver.confirmed).items() if count > 1)
    ran = Counter((run.oc.directory / "ran").read_text().split())
    items = [item for state in (*OUTCOMES.values(), "expired") for item in run.site.inbox(state=state)]
    for tree in run.trees:
        for name, action in tree.plan.items():
            own = [item for item in items if name_of(item) == name]
            outcomes = [(item["state"], item["decided_by"]) for item in own]
            right = (OUTCOMES[action], "owner")
            if ran[name] > (action == "allow") * outcomes.count(right):
                yield ASTRAY, f"{name} ran {ran[name]} times, and reads {outcomes}"
            if tree.crashed:
                if set(outcomes) - {right, ("expired", None)}:
                    yield UNTRUE, f"{name} reads {outcomes}"
            elif outcomes != [right] or ran[name] != (action == "allow"):
                yield UNTRUE, f"{name} was to be {right[0]}, ran {ran[name]} times, and reads {own}"


def outcome(oc, session):
    """A message wakes a finished tree, which a crash can then cut off."""
    if oc.major == 2:
        times = oc.session(session)["time"]
        return "stopped" if times.get("busy", 0) > times.get("idle", 0) else "idle"
    infos = [message["info"] for message in oc.messages(session)]
    steps = [info for info in infos if info["role"] == "assistant"]
    return "stopped" if steps and "completed" not in steps[-1]["time"] else "idle"


def sessions(run):
    theirs = {session["id"]: session for session in run.oc.sessions()}
    for tree in run.trees:
        outputs = {}
        for ours in run.site.tree(tree.root):
            real = theirs.pop(ours["id"])
            if ours["parent_id"] != real.get("parentID") or abs(ours["cost"] - real["cost"]) > 1e-6:
                yield UNTRUE, f"{ours} is not {real}"
            if ours["state"] not in (("idle", "stopped", "failed") if tree.crashed else (outcome(run.oc, ours["id"]),)):
                yield UNTRUE, f"{ours['id']} reads {ours['state']}"
            for call in run.site.tool_calls(ours["id"]):
                if call["status"] == "running" or (call["status"] == "interrupted" and not tree.crashed):
                    yield UNTRUE, f"{ours['id']} has {call}"
                for name in re.findall(r"meant-for-([\w-]+)", call["output"]):
                    outputs[name] = call["output"]
                    if name not in json.dumps(call["input"]):
                        yield ASTRAY, call
        for name, action in tree.plan.items():
            if action != "allow" and not tree.crashed and words_for(name) not in outputs.get(name, ""):
                yield UNTRUE, f"the agent never got the words for {name}"
    yield from ((UNTRUE, f"{id} is missing") for id in theirs)


def messages(run):
    stored = set()
    for tree in run.trees:
        transcript = json.dumps(run.oc.messages(tree.root))
        if tree.crashed and run.oc.major == 2:
            # What its run had not read when it died waits there for the next.
            transcript += json.dumps(run.oc.api("GET", f"/api/session/{tree.root}/inbox"))
        for message in run.site.get(f"/api/sessions/{tree.root}/messages", limit=1000)["items"]:
            stored.add(message["text"])
            count = transcript.count(message["text"])
            if count != 1:
                yield (DOUBLED if count else DROPPED), message
            elif message["state"] not in (("seen", "delivered") if tree.crashed else ("seen",)):
                yield UNTRUE, message
    yield from ((DROPPED, text) for text in run.driver.accepted - stored)
