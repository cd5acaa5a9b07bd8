"""The push source: a small agent that joins by the Python client. Its tools have names that no other kind uses."""

from tests.contract.drivers.base import Driver
from tests.contract.drivers.push_agent import ScriptedAgent
from tests.rig.model import call
from tests.rig.wait import until


class PushDriver(Driver):
    name = "its agent"
    denial_text = "Denied."
    dismissal_text = "Dismissed."
    unread_state = "queued"
    can_start_sessions = False
    can_grant_edits = False
    own_prompt_lifts_stop = False

    def __init__(self, agent: ScriptedAgent, site):
        self.agent = agent
        self.site = site
        self.directory = agent.directory

    def shell(self, command):
        return call("run_command", command=command)

    def edit(self, path, old, new):
        return call("replace_text", file=path, old=old, new=new)

    def delegate(self, title, *steps, child=None, background=False):
        return call("delegate", title=title, steps=steps, child=child, background=background)

    def ask(self, *questions):
        return call("ask_person", questions=questions)

    def start(self, title, *steps, agent=None, model=None):
        return self.agent.start(title, steps, agent or "build", model or "scripted")

    def prompt(self, session, *steps):
        self.agent.prompt(session, steps)

    def settle(self, answer=None):
        [request] = until(self.pending)
        outcome = {"state": "answered", "answers": [[answer]]} if answer else {"state": "allowed"}
        request.session.report({"type": "settled", "id": request.id} | outcome)

    def find(self, title):
        return until(lambda: [id for id, state in self.agent.states.copy().items() if state.title == title])[0]

    def finish(self, session):
        until(lambda: self.turns(session) and session not in self.running())

    def running(self):
        return set(self.agent.running)

    def pending(self):
        return list(self.agent.pending)

    def shown(self, session):
        return "\n".join(self.agent.states[session].shown)

    def answer_text(self, *labels):
        return repr(list(labels))

    def turns(self, session):
        return list(self.agent.states[session].turns)

    def agent_of(self, session):
        return self.agent.states[session].agent

    def release(self, name):
        self.agent.released.add(name)
