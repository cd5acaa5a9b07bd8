"""The chaos run on Claude Code. There is no line to break, so the faults are crashes, freezes and suspensions."""

import os
import signal
import time
from collections import Counter
from contextlib import suppress
from random import Random

import httpx2

from tests.chaos.audit import ASTRAY, DEAD, DOUBLED, DROPPED, KINDS, LOST, UNTRUE
from tests.rig.claude.program import WITH_FOREGROUND
from tests.rig.wait import until

TERMINALS_AT_ONCE = 2
OUTCOMES = {"allow": "allowed", "deny": "denied"}


def kill_site(run):
    run.site.restart()


def freeze_site(run):
    """For longer than a hook that hides a dialog will wait, or for less."""
    run.pause(run.site.process.pid, run.random.choice([1, 5]))


def suspend_terminal(run):
    run.pause(run.random.choice(run.terminals).pid, 1)


def kill_terminal(run):
    terminal = run.terminals.pop(run.random.randrange(len(run.terminals)))
    terminal.kill()
    run.killed.add(terminal.id)


FAULTS = [kill_site, freeze_site, suspend_terminal, kill_terminal]


class ClaudeRun:
    def __init__(self, claude, site, seed):
        self.claude, self.site, self.seed = claude, site, seed
        self.random = Random(f"{seed} claude")
        self.terminals, self.roots, self.killed, self.problems = [], [], set(), []
        # What is to be decided for each command's name, the root that runs it, and the messages that were accepted.
        self.plan, self.root_of, self.messages = {}, {}, {}
        self.faults, self.decisions = Counter(), Counter()

    def play(self, count):
        self.site.run("connect", "claude")
        until(lambda: list((self.claude.folder / "sessionsite/sites").iterdir()))
        (self.claude.directory / "ran").touch()
        faults = (FAULTS * count)[:count]
        self.random.shuffle(faults)
        for fault in faults:
            self.top_up()
            with suppress(TimeoutError):
                until(self.decide_one, 3)
            self.send_message()
            time.sleep(self.random.uniform(0, 0.2))
            fault(self)
            self.faults[fault.__name__] += 1
        with suppress(TimeoutError):
            until(lambda: not self.decide_one() and self.is_quiet() and not list(self.audit()), 60)
        self.problems += self.audit()
        return self

    def pause(self, pid, seconds):
        os.kill(pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(pid, signal.SIGCONT)

    def top_up(self):
        states = {tree["id"]: tree["tree_state"] for tree in self.site.trees()}
        for terminal in list(self.terminals):
            if states.get(terminal.id) == "idle" and self.has_read_messages(terminal.id):
                self.terminals.remove(terminal)
                terminal.kill()
        while len(self.terminals) < TERMINALS_AT_ONCE:
            self.start_tree(len(self.roots))

    def start_tree(self, number):
        names = [f"tree{number}-depth{depth}" for depth in range(3)]
        root, child, grandchild = (self.claude.shell(f"echo {name} >> ran") for name in names)
        steps = root, self.claude.delegate("Child", child, self.claude.delegate("Grandchild", grandchild))
        terminal = self.claude.start(f"Tree {number}", *steps, env=WITH_FOREGROUND if number % 2 else None)
        self.terminals.append(terminal)
        self.roots.append(terminal.id)
        self.plan |= {name: self.random.choice(list(OUTCOMES)) for name in names}
        self.root_of |= dict.fromkeys(names, terminal.id)
        until(lambda: self.site.session(terminal.id), 30)

    def decide_one(self):
        """Decides a waiting request here. One that has been left to its terminal is allowed there."""
        for item in self.site.inbox():
            name = item["summary"].split()[1]
            terminal = next((each for each in self.terminals if each.id == self.root_of.get(name)), None)
            if item["actions"] and name in self.plan:
                self.decisions["here"] += self.site.decide(item, self.plan[name]).status_code == 200
                return True
            if terminal and item["detail"]["answer_where"] and "Do you want to proceed?" in terminal.screen():
                self.plan[name] = "allow"
                self.decisions["in the terminal"] += 1
                terminal.press("1")
                with suppress(TimeoutError):
                    until(lambda item=item: self.site.item(item)["state"] != "pending", 2)
                return True
        return False

    def send_message(self):
        root = self.random.choice(self.terminals).id
        text = f"message-{len(self.messages)}-end"
        with suppress(httpx2.TransportError):
            if self.site.send(root, text).status_code == 200:
                self.messages[text] = root

    def has_read_messages(self, root):
        return all(message["state"] == "seen" for message in self.site.get(f"/api/sessions/{root}/messages")["items"])

    def is_quiet(self):
        return all(self.claude.status(terminal) == "idle" for terminal in self.terminals)

    def audit(self):
        yield from ((DEAD, item) for item in self.site.inbox())
        yield from self.audit_decisions()
        for text, root in self.messages.items():
            read = self.claude.model.shown(root).count(text)
            if read > 1:
                yield DOUBLED, text
            if not read and root not in self.killed:
                yield DROPPED, text
        for row in (row for root in self.roots for row in self.site.tree(root)):
            lines = self.claude.lines(row["id"]) if row["tokens"]["input"] or row["root_id"] not in self.killed else []
            replies = {line["message"]["id"] for line in lines if line["type"] == "assistant"}
            if row["tokens"]["input"] != 1000 * len(replies):
                yield UNTRUE, f"{row['id']} has {row['tokens']}, and {len(replies)} replies"
            if row["state"] != "idle" and not (row["state"] == "stopped" and row["root_id"] in self.killed):
                yield UNTRUE, f"{row['id']} reads {row['state']}"

    def audit_decisions(self):
        ran = Counter((self.claude.directory / "ran").read_text().split())
        items = [item for state in (*OUTCOMES.values(), "expired") for item in self.site.inbox(state=state)]
        for name, action in self.plan.items():
            outcomes = [item["state"] for item in items if name in item["summary"]]
            if ran[name] > (action == "allow") or (ran[name] and "denied" in outcomes):
                yield ASTRAY, f"{name} ran {ran[name]} times, and reads {outcomes}"
            elif self.root_of[name] not in self.killed and (outcomes, ran[name]) != (
                [OUTCOMES[action]],
                action == "allow",
            ):
                yield LOST, f"{name} ran {ran[name]} times, and reads {outcomes}"

    def report(self):
        counts = Counter(kind for kind, _ in self.problems)
        lines = [
            f"Claude Code, seed {self.seed}: {self.faults.total()} faults, {dict(self.faults)}",
            f"  {len(self.roots)} trees, {len(self.messages)} messages accepted, decisions {dict(self.decisions)}",
            *(f"  {kind}: {counts[kind]}" for kind in KINDS),
            *(f"  {kind}: {problem}" for kind, problem in self.problems),
        ]
        return "\n".join(lines)
