"""An agent that plays scripted steps, with a thread for each session and each call."""

import difflib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from sessionsite.client import Call, Request, Session, Stopped
from tests.contract.drivers.base import TURN_COST
from tests.rig.model import DONE, MARK

POLL_SECONDS = 0.2


class ScriptedFailure(Exception):
    pass


@dataclass
class State:
    session: Session
    title: str
    agent: str
    model: str
    shown: list = field(default_factory=list)
    turns: list = field(default_factory=list)


class ScriptedAgent:
    def __init__(self, client, directory):
        self.client = client
        self.directory = directory
        self.states = {}
        self.running = set()
        self.pending = []
        self.released = set()
        self.always_allowed = set()
        self.closed = threading.Event()
        self.threads = ThreadPoolExecutor(32)
        self.jobs = []

    def close(self):
        """Raises whatever went wrong on one of its threads."""
        self.closed.set()
        self.threads.shutdown()
        for job in self.jobs:
            job.result()

    def in_background(self, function, *args):
        self.jobs.append(self.threads.submit(function, *args))

    def start(self, title, steps, agent, model):
        session = self.client.session(title, agent=agent, model=f"rig/{model}", directory=str(self.directory))
        state = self.states[session.id] = State(session, title, agent, model)
        self.in_background(self.serve, state, steps)
        return session.id

    def prompt(self, session_id, steps):
        state = self.states[session_id]
        # The site answers with its stop, and the client reports the run as stopped.
        with suppress(Stopped):
            state.session.resume()
            self.in_background(self.play, state, steps)

    def serve(self, state, steps):
        """Plays the first steps, and then the script of each message that comes while the session is idle."""
        self.play(state, steps)
        while not self.closed.is_set():
            with suppress(Stopped):
                for message in state.session.messages(POLL_SECONDS):
                    words, _, script = message.text.partition(MARK)
                    state.shown.append(words)
                    state.session.resume()
                    self.play(state, json.loads(script or "[]"))

    def play(self, state, steps):
        """One run. Returns whether it ran to its end."""
        self.running.add(state.session.id)
        try:
            with suppress(ScriptedFailure), state.session:
                for step in (*steps, DONE):
                    self.take_turn(state, step)
                    if "calls" not in step:
                        return True
        finally:
            self.running.discard(state.session.id)

    def take_turn(self, state, step):
        session = state.session
        state.turns.append(state.model)
        self.wait_for_release(session, step.get("hold"))
        if "fail" in step:
            raise ScriptedFailure("scripted failure")
        if "say" in step:
            session.say(step["say"])
        self.wait_for_release(session, step.get("pause"))
        calls = [
            self.threads.submit(getattr(self, call["tool"]), state, **call["args"]) for call in step.get("calls", [])
        ]
        state.shown += [call.result() for call in calls]
        session.spend(TURN_COST)

    def wait_for_release(self, session, name):
        while name and name not in self.released and not self.closed.wait(POLL_SECONDS):
            session.report()  # raises if the session has been stopped

    def wait_for_person(self, session, **fields):
        request = Request(session, fields)
        self.pending.append(request)
        try:
            return request.wait(), request
        finally:
            self.pending.remove(request)

    def is_allowed(self, call, always=()):
        if self.always_allowed.intersection(always):
            return True
        fields = {"kind": "permission", "action": call.tool, "call": call.key, "diff": call.diff, "always": always}
        decision, request = self.wait_for_person(call.session, **fields)
        if not decision:
            call.refused = True
            call.output = f"Denied. {decision.reason}"
        elif self.client.request("GET", f"requests/{request.id}")["action"] == "always":
            self.always_allowed.update(always)
        return bool(decision)

    def run_command(self, state, command):
        program, file = command.split()
        with state.session.call("run_command", command=command) as call:
            if self.is_allowed(call, always=[f"{program} *"]):
                (self.directory / file).touch()
        return call.output

    def replace_text(self, state, file, old, new):
        before = (self.directory / file).read_text()
        after = before.replace(old, new)
        with state.session.call("replace_text", file=file) as call:
            call.diff = "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), file, file))
            if self.is_allowed(call):
                (self.directory / file).write_text(after)
        return call.output

    def ask_person(self, state, questions):
        fields = [
            {"text": text, "type": "multiselect" if multiple else "string", "options": [{"label": x} for x in labels]}
            for text, labels, multiple in questions
        ]
        decision, _ = self.wait_for_person(state.session, kind="question", questions=fields)
        return repr(decision.answers) if decision else "Dismissed."

    def delegate(self, state, title, steps, child, background):
        if child:
            call = Call(state.session, "delegate", {"title": title}, child)
            self.states[child].session.resume()
            call.finish("completed" if self.play(self.states[child], steps) else "failed", "")
            return ""
        session = state.session.child(title)
        child_state = self.states[session.id] = State(session, title, state.agent, state.model)
        if background:
            self.in_background(self.play, child_state, steps)
        else:
            self.play(child_state, steps)
        return ""
