"""Real Claude Code, with a terminal for each top-level session."""

from tests.contract.drivers.base import Driver
from tests.rig.claude.program import WITH_FOREGROUND
from tests.rig.model import call, script
from tests.rig.wait import until

DIALOGS = ("Do you want to", "enter to select")


class ClaudeCodeDriver(Driver):
    name = "Claude Code"
    denial_text = "The user denied this."
    dismissal_text = "The user dismissed this question."
    unread_state = "delivered"
    turn_cost = 0.006
    cost_field = "estimated_cost"
    chosen_names = ("", "second")
    continues_in_background = True
    can_start_sessions = False
    can_grant_edits = True
    own_prompt_lifts_stop = True

    def __init__(self, program, site):
        self.program = program
        self.site = site
        self.directory = program.directory
        self.terminals = {}

    def shell(self, command):
        return self.program.shell(command)

    def edit(self, path, old, new):
        return self.program.edit(path, old, new)

    def delegate(self, title, *steps, child=None, background=False):
        if child:
            return call("SendMessage", to=child.partition(":")[2], message=script(*steps), summary=title)
        return self.program.delegate(title, *steps, background=background)

    def ask(self, *questions):
        return self.program.ask(*questions)

    def start(self, title, *steps, agent=None, model=None):
        flags = [*(["--permission-mode", agent] if agent else []), *(["--model", model] if model else [])]
        terminal = self.program.start(title, *steps, flags=flags, env=WITH_FOREGROUND)
        self.terminals[terminal.id] = terminal
        return terminal.id

    def prompt(self, session, *steps):
        self.terminals[session].submit(script(*steps))

    def settle(self, answer=None):
        [terminal] = until(self.pending)
        if answer is None:
            terminal.answer("Do you want to", "1")
        else:
            dialog = terminal.wait(f". {answer}\n").rpartition("Ask ·")[2].partition(f". {answer}\n")[0]
            terminal.answer(dialog, dialog[-1])

    def find(self, title):
        return self.program.find(title)

    def finish(self, session):
        until(lambda: self.turns(session) and self.program.status(self.terminals[session]) == "idle")

    def running(self):
        roots = {id for id, terminal in self.terminals.items() if self.program.status(terminal) != "idle"}
        children = [id for id, meta in self.program.subagents().items() if not meta.get("finished")]
        return roots | {id for id in children if id.partition(":")[0] in roots and not self.was_interrupted(id)}

    def was_interrupted(self, child):
        return "[Request interrupted by user" in str(self.program.lines(child)[-1])

    def pending(self):
        return [terminal for terminal in self.terminals.values() if any(text in terminal.screen() for text in DIALOGS)]

    def shown(self, session):
        return self.program.model.shown(session)

    def answer_text(self, *labels):
        return f'="{", ".join(labels)}"'

    def turns(self, session):
        return [request["model"] for request in self.program.model.requests(session)]

    def agent_of(self, session):
        return [line["permissionMode"] for line in self.program.lines(session) if "permissionMode" in line][-1]

    def release(self, name):
        self.program.model.release(name)
