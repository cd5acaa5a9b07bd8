"""One request that waits in a terminal, and how we learn what became of it."""

from collections.abc import Collection
from typing import Any, Literal

from inbox import clock
from inbox.events import AnyEvent, RequestSeen, RequestSettled, RequestUpdated
from inbox.sources.claude_code import obstacles, requests
from inbox.sources.claude_code.calls import Call
from inbox.sources.claude_code.folder import agent_of
from inbox.sources.claude_code.hook_calls import HookCall
from inbox.sources.claude_code.sessions import WRITE_DELAY
from inbox.sources.claude_code.tree import Tree

Verdict = Literal["", "allowed", "denied", "expired"]

IN_TERMINAL = "It now waits in its terminal, and can only be answered there."
QUESTION_STATES = {"allowed": "answered", "denied": "dismissed", "expired": "expired"}
# How long we wait for the transcript to confirm a reply that the hook has taken.
CONFIRMATION_DELAY = 2 * clock.SECOND


class Waiting:
    def __init__(self, event: RequestSeen, pid: str, hook: HookCall | None, call: Call | None = None) -> None:
        """With no hook, we know of it only because its process says that it waits."""
        self.event = event
        self.session = event.session
        self.asked_at = event.at or 0
        self.pid = pid
        self.hook = hook
        self.call = call
        # When we found that its hook had gone, or 0 while that waits.
        self.let_go_at = 0 if hook else self.asked_at
        # For a form, which is no call of its own.
        self.reported: Verdict = ""

    @property
    def is_form(self) -> bool:
        return self.hook is not None and self.hook.event_name == requests.FORM_EVENT

    def hides_dialog(self, tree: Tree) -> bool:
        """Whether the terminal shows nothing for as long as our hook waits."""
        subagents = filter(agent_of, tree.lineage(self.session))
        in_background = any(tree.metas.get(id, {}).get("requestShape") != "foreground" for id in subagents)
        return not self.let_go_at and (self.is_form or in_background)

    def updates(self, tree: Tree, taken_calls: Collection[str]) -> list[AnyEvent]:
        events: list[AnyEvent] = []
        hook = self.hook
        if hook is None:
            process = tree.process_with(self.pid)
            return self.refer_to(obstacles.where_to_answer(tree.folder, process)) if process else []
        transcript = tree.transcripts.get(self.session)
        if not self.call and transcript and not self.is_form:
            self.call = transcript.calls.asking(hook.tool, hook.arguments, self.asked_at, taken_calls)
            if self.call:
                hook.note_call(self.call.id)
                events.append(RequestUpdated(session=self.session, id=self.event.id, call=self.call.id))
        if not self.let_go_at and not hook.is_waiting():
            self.let_go_at = clock.now()
        # A No in the terminal also ends the hook, and its line comes soon after.
        is_left = self.let_go_at and clock.now() > self.let_go_at + WRITE_DELAY and not hook.taken_at()
        return events + self.refer_to(IN_TERMINAL) if is_left else events

    def refer_to(self, answer_where: str) -> list[AnyEvent]:
        if answer_where == self.event.answer_where:
            return []
        self.event = self.event.model_copy(update={"answer_where": answer_where})
        return [RequestUpdated(session=self.session, id=self.event.id, answer_where=answer_where)]

    def settlement(self, tree: Tree) -> RequestSettled | None:
        verdict = self.verdict(tree)
        if not verdict:
            return None
        if verdict == "denied" and tree.is_stopped(self.session):
            verdict = "expired"
        is_question = self.event.kind == "question"
        given = self.call.answers if self.call and is_question else {}
        answers = [[str(given[each.text])] if each.text in given else [] for each in self.event.questions]
        state: Any = QUESTION_STATES[verdict] if is_question else verdict
        return RequestSettled(session=self.session, id=self.event.id, state=state, answers=answers if given else None)

    def verdict(self, tree: Tree) -> Verdict:
        call = self.call
        # A question's call runs while its dialog shows, so only its result counts.
        if call and call.verdict and (call.ended_at or self.event.kind == "permission"):
            return call.verdict
        if call and self.event.kind == "permission" and tree.terminal and call.id in tree.terminal.started_calls():
            return "allowed"
        taken_at = self.hook.taken_at() if self.hook else 0
        if self.hook and taken_at:
            is_confirmed = self.is_form or clock.now() > taken_at + CONFIRMATION_DELAY
            return ("allowed" if requests.is_consent(self.hook.taken_reply()) else "denied") if is_confirmed else ""
        return self.reported or self.inferred_verdict(tree)

    def inferred_verdict(self, tree: Tree) -> Verdict:
        process = tree.process_with(self.pid)
        state = tree.states.get(self.session)
        if process is None or (state and state.run != "working" and state.at > self.asked_at and not self.is_form):
            return "expired"
        has_closed = process.status != "waiting" and process.status_at > max(self.asked_at, self.let_go_at)
        if self.hook is None:
            has_closed = process.status_at > self.asked_at
        if self.hides_dialog(tree) or not has_closed or clock.now() < process.status_at + WRITE_DELAY:
            return ""
        # A refusal would have been written by now, so a call that is still open is running.
        return "allowed" if self.call and self.event.kind == "permission" and not process.is_at_rest else "expired"
