"""A real OpenCode of either version, with the scripted model."""

from tests.contract.drivers.base import Driver


class OpenCodeDriver(Driver):
    name = "OpenCode"
    denial_text = "The user denied this."
    unread_state = "delivered"
    can_start_sessions = True
    can_grant_edits = True
    own_prompt_lifts_stop = True

    def __init__(self, server, site):
        self.server = server
        self.site = site
        self.directory = server.directory
        self.dismissal_text = "The user dismissed this question." if server.major == 2 else ""

    def shell(self, command):
        return self.server.shell(command)

    def edit(self, path, old, new):
        return self.server.edit(self.directory / path, old, new)

    def delegate(self, title, *steps, **options):
        return self.server.delegate(title, *steps, **options)

    def ask(self, *questions):
        steps = [self.server.question(text, *labels, multiple=multiple) for text, labels, multiple in questions]
        return self.server.questions(*steps)

    def start(self, title, *steps, agent=None, model=None):
        choices = {"agent": agent, "model": model and {"providerID": "rig", "id": model}}
        return self.server.start(title, *steps, **{name: value for name, value in choices.items() if value})

    def prompt(self, session, *steps):
        self.server.prompt(session, *steps)

    def settle(self, answer=None):
        [request] = self.server.wait_pending()
        if answer:
            self.server.answer(request, answer)
        else:
            self.server.reply(request)

    def find(self, title):
        return self.server.find(title)

    def finish(self, session):
        self.server.finish(session)

    def running(self):
        return self.server.running()

    def pending(self):
        return self.server.pending()

    def shown(self, session):
        return self.server.model.shown(session)

    def answer_text(self, *labels):
        return f'="{", ".join(labels)}"'

    def turns(self, session):
        return [request["model"] for request in self.server.model.requests(session)]

    def agent_of(self, session):
        return self.server.session(session)["agent"]

    def release(self, name):
        self.server.model.release(name)
