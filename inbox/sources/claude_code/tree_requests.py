"""The requests of one live tree: those that its hooks bring, and those that only its process reports."""

import logging
from collections.abc import Callable

from inbox import clock
from inbox.events import AnyEvent, SessionSeen
from inbox.sources.claude_code import holding, requests, sessions, unhooked
from inbox.sources.claude_code.hook_calls import HookCall
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.sessions import WRITE_DELAY
from inbox.sources.claude_code.tree import Tree
from inbox.sources.claude_code.waiting import Waiting

log = logging.getLogger(__name__)


class TreeRequests:
    def __init__(self, tree: Tree, is_watched: Callable[[], bool]) -> None:
        self.tree = tree
        self.holder = holding.Holder(is_watched)
        self.waiting: dict[str, Waiting] = {}
        # By the name of the hook call that each stands in for.
        self.stand_ins: dict[str, HookCall] = {}
        # Each call asks only once.
        self.taken_calls: set[str] = set()
        # When we last knew of anything that would explain why the process says that it waits.
        self.explained_at = 0

    def add(self, hook: HookCall) -> list[AnyEvent]:
        if hook.event_name == "ElicitationResult":
            self.note_form_result(hook)
        elif name := holding.stands_in_for(hook):
            self.stand_ins[name] = hook
        else:
            try:
                return self.add_request(hook)
            except requests.NOT_AS_EXPECTED as error:
                log.warning("Left a request of Claude Code to its terminal, since it is not as expected: %.200r", error)
                hook.let_go()
        return []

    def add_request(self, hook: HookCall) -> list[AnyEvent]:
        """A session's first request may come before its first line has been written."""
        transcript = self.tree.transcripts.get(hook.session)
        known_directory = transcript.directory if transcript else ""
        directory = known_directory or hook.payload["cwd"]
        event = requests.request_event(hook.payload, directory, session=hook.session, id=hook.id, at=hook.asked_at)
        self.waiting[event.id] = Waiting(event, hook.pid, hook)
        if known_directory:
            return [event]
        # A root began with its prompt, and so before any subagent that it has started.
        process = self.tree.process_with(hook.pid)
        prompted_at = process.prompted_at if process and hook.session == self.tree.id else 0
        began_at = prompted_at or hook.asked_at
        return [SessionSeen(session=hook.session, created_at=began_at, **sessions.place(directory, "")), event]

    def note_form_result(self, hook: HookCall) -> None:
        hook.let_go()
        server = hook.payload.get("mcp_server_name")
        forms = [each for each in self.waiting.values() if each.is_form and each.let_go_at and not each.reported]
        for form in forms:
            if form.hook and form.hook.payload.get("mcp_server_name") == server:
                form.reported = "allowed" if hook.payload.get("action") == "accept" else "denied"
                return

    def update(self) -> list[AnyEvent]:
        self.stand_ins = {name: hook for name, hook in self.stand_ins.items() if hook.is_waiting()}
        events: list[AnyEvent] = []
        if self.waiting or self.stand_ins:
            self.explained_at = clock.now()
        elif (process := self.tree.process) and self.waits_unexplained(process):
            request = unhooked.request_of(self.tree, process)
            self.waiting[request.event.id] = request
            events.append(request.event)
        for request in list(self.waiting.values()):
            events += request.updates(self.tree, self.taken_calls)
            self.taken_calls.update([request.call.id] if request.call else [])
            if settlement := request.settlement(self.tree):
                events.append(settlement)
                del self.waiting[settlement.id]
                if request.hook:
                    request.hook.let_go()
        self.holder.hold(self.tree, list(self.waiting.values()), self.stand_ins)
        return events

    def waits_unexplained(self, process: Process) -> bool:
        is_overdue = clock.now() > max(process.status_at, self.explained_at) + WRITE_DELAY
        return process.shows_request and is_overdue and self.tree.is_new(self.tree.id, "wait", process.status_at)

    def hooks_in_use(self) -> set[str]:
        return {request.hook.name for request in self.waiting.values() if request.hook}
