"""Sends messages and stops to a session's terminal."""

from inbox.lib import files
from inbox.sources.claude_code import obstacles, processes
from inbox.sources.claude_code.folder import Folder, Json, agent_of, root_of
from inbox.sources.claude_code.processes import Registry
from inbox.sources.claude_code.terminal import Terminal
from inbox.sources.interface import Gone, Rejected, SourceError, TryAgain

TAKING_SECONDS = 3
# A refusal comes at once. A message that is accepted may have no result until the session's next step.
REFUSAL_SECONDS = 0.3


def deliver(folder: Folder, session: str, id: str, text: str, from_person: bool) -> None:
    process = processes.running(Registry(folder).read(), root_of(session))
    obstacle, _ = obstacles.of_process(folder, process)
    if obstacle or process is None:
        raise Rejected(obstacle)
    terminal = Terminal(folder, process.pid)
    order: Json
    if agent := agent_of(session):
        order = {"send": {"to": {"agentId": agent}, "text": text}}
    else:
        order = {"submit": {"text": text, "wait": False} | ({"asUser": True} if from_person else {})}
    if from_person:
        terminal.lift_stop(session)
    terminal.order(id, order)
    wait_until_taken(terminal, id)
    match files.wait_for(lambda: terminal.result(id), REFUSAL_SECONDS):
        case {"error": reason} | {"value": {"drop": reason}} | {"value": {"isDelivered": False, "reason": reason}}:
            raise Rejected(f"Claude Code refused it: {reason}")


def mark_stopped(folder: Folder, session: str) -> Terminal:
    """The mirror then refuses the session's requests and calls, and ends its commands."""
    process = processes.running(Registry(folder).read(), root_of(session))
    if process is None:
        raise Gone(obstacles.ENDED)
    if obstacle := obstacles.unreachable(folder, process):
        raise Rejected(obstacle)
    terminal = Terminal(folder, process.pid)
    try:
        terminal.mark_stopped(session)
    except OSError as error:
        raise SourceError(f"Cannot write to {terminal.path}: {error.strerror}.") from None
    return terminal


def interrupt(folder: Folder, session: str) -> None:
    terminal = mark_stopped(folder, session)
    if not terminal.has_mod():
        return
    name = terminal.stop_task(agent) if (agent := agent_of(session)) else terminal.abort()
    wait_until_taken(terminal, name)


def wait_until_taken(terminal: Terminal, name: str) -> None:
    """An order is not left lying, since the terminal may have turned to another session by the time it wakes."""
    files.wait_for(lambda: terminal.has_taken(name), TAKING_SECONDS)
    if terminal.withdraw(name) or not terminal.has_taken(name):
        raise TryAgain("Claude Code has not taken it. Its terminal may be suspended.")
