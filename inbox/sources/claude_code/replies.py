"""Gives a decision to the hook that waits for it, unless the terminal has been quicker."""

from inbox import clock
from inbox.lib import files
from inbox.sources.claude_code import history, requests, tool_calls
from inbox.sources.claude_code.folder import Folder
from inbox.sources.claude_code.hook_calls import ID_PREFIX, HookCall
from inbox.sources.claude_code.sessions import WRITE_DELAY
from inbox.sources.claude_code.waiting import IN_TERMINAL
from inbox.sources.interface import Decision, Gone, Rejected

TOO_LATE = "Claude Code no longer waits for it."


def hook_of(folder: Folder, request_id: str) -> HookCall:
    return HookCall(folder, request_id.removeprefix(ID_PREFIX))


class Outcome:
    """Reads what became of a hook's request from its transcript. After a Yes in the terminal, the hook waits on."""

    def __init__(self, folder: Folder, hook: HookCall) -> None:
        self.hook = hook
        file = folder.file_of(hook.session) if hook.tool else None
        self.transcript = history.latest_of(file) if file else None

    def verdict(self) -> str:
        if self.transcript is None:
            return ""
        self.transcript.catch_up()
        calls = self.transcript.calls
        hook = self.hook
        call = calls.get(hook.noted_call()) or calls.asking(hook.tool, hook.arguments, hook.asked_at)
        is_known = call and (call.ended_at or call.tool != tool_calls.QUESTION_TOOL)
        return call.verdict if call and is_known else ""

    def awaited_verdict(self) -> str:
        return files.wait_for(self.verdict, WRITE_DELAY / clock.SECOND) if self.transcript else ""


def send(folder: Folder, decision: Decision) -> None:
    hook = hook_of(folder, decision.request)
    if not hook.is_well_formed:
        raise Gone(TOO_LATE)
    reply = requests.reply(hook.payload, decision)
    if hook.taken_reply() == reply:
        return
    outcome = Outcome(folder, hook)
    if hook.taken_at() or outcome.verdict():
        raise Gone(TOO_LATE)
    if not hook.send_and_confirm(reply):
        raise Gone(TOO_LATE) if outcome.awaited_verdict() else Rejected(IN_TERMINAL)
    # A Yes in the terminal may not have reached the transcript when we looked. We must not then say "denied".
    if not requests.is_consent(reply) and outcome.awaited_verdict() == "allowed":
        raise Gone(TOO_LATE)
