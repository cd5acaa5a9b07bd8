"""Sends messages and stops to a session's terminal, through the mod."""

from inbox.lib import files
from inbox.sources.claude_code import obstacles, processes
from inbox.sources.claude_code.folder import Folder, Json, agent_of, root_of
from inbox.sources.claude_code.processes import Registry
from inbox.sources.claude_code.terminal import Terminal
from inbox.sources.claude_code.tree import Tree
from inbox.sources.interface import Gone, Rejected, TryAgain

TAKING_SECONDS = 3
# A refusal comes at once. A message that is accepted may have no result until the session's next step.
REFUSAL_SECONDS = 0.3
NO_SLASH = (
    "Claude Code takes no message from here that begins with a slash."
    " Put a word before it, or type the command in its terminal."
)


def terminal_of(folder: Folder, session: str) -> Terminal:
    process = processes.running(Registry(folder).read(), root_of(session))
    if process is None:
        raise Gone(obstacles.ENDED)
    if obstacle := obstacles.obstacle(folder, process):
        raise Rejected(obstacle)
    return Terminal(folder, process.pid)


def deliver(terminal: Terminal, session: str, id: str, text: str, from_person: bool) -> None:
    order: Json
    if agent := agent_of(session):
        order = {"send": {"to": {"agentId": agent}, "text": text}}
    elif text.lstrip().startswith("/"):
        raise Rejected(NO_SLASH)
    else:
        order = {"submit": {"text": text, "wait": False} | ({"asUser": True} if from_person else {})}
    if from_person:
        terminal.lift_stop(session)
    terminal.order(id, order)
    wait_until_taken(terminal, id)
    match files.wait_for(lambda: terminal.result(id), REFUSAL_SECONDS):
        case {"error": reason} | {"value": {"drop": reason}} | {"value": {"isDelivered": False, "reason": reason}}:
            raise Rejected(f"Claude Code refused it: {reason}")


def interrupt(terminal: Terminal, session: str) -> None:
    terminal.mark_stopped(session)
    name = terminal.stop_task(agent) if (agent := agent_of(session)) else terminal.abort()
    wait_until_taken(terminal, name)


def wait_until_taken(terminal: Terminal, name: str) -> None:
    """An order is not left lying, since the terminal may have turned to another session by the time it wakes."""
    files.wait_for(lambda: terminal.has_taken(name), TAKING_SECONDS)
    if terminal.withdraw(name) or not terminal.has_taken(name):
        raise TryAgain("Claude Code has not taken it. Its terminal may be suspended.")


def keep_stopped(tree: Tree) -> None:
    """Ending a run only moves its command to the background, and the end of that, or of a subagent, starts another."""
    terminal = tree.terminal
    if terminal is None or not terminal.stops.is_dir():
        return
    for id, transcript in tree.transcripts.items():
        if tree.is_stopped(id):
            while transcript.calls.background_commands:
                terminal.stop_task(transcript.calls.background_commands.pop())
            if id == tree.id and tree.is_new(id, "woken", transcript.woken_at) and tree.is_running(id):
                terminal.abort()
