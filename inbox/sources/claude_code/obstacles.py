"""Why a session cannot be written to or stopped from here, in words for its page."""

from inbox.sources.claude_code import plugin
from inbox.sources.claude_code.folder import Folder
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.terminal import Terminal

ANSWER_THERE = "Answer it in its terminal."
ENDED = "This session is not open in a terminal. To carry on with it, copy its resume command, under “More”."
UNATTENDED = "This session has no terminal, so it cannot be written to or stopped from here."
NOT_CONNECTED = (
    "Claude Code is not connected, so this session can only be read."
    " Connect it on the Servers page, or run `sessionsite connect claude`."
)
NOT_LOADED = "This session began before Claude Code was connected. Type `/reload-plugins` in its terminal."
MODS_OFF = (
    "Mods are off in this session, so it cannot be written to or stopped from here. A form, or a background"
    " subagent's request, can be answered here only while you have the inbox in view."
)


def obstacle(folder: Folder, process: Process | None) -> str:
    """Empty if our mod runs in the process."""
    if process is None:
        return ENDED
    if Terminal(folder, process.pid).has_mod():
        return ""
    if process.entrypoint != "cli":
        return UNATTENDED
    if not plugin.is_connected(folder.path):
        return NOT_CONNECTED
    return NOT_LOADED if process.started_at < plugin.connected_at(folder.path) else MODS_OFF


def where_to_answer(folder: Folder, process: Process) -> str:
    """For a request that no hook has brought. It also says how to get the next one here, if there is a way."""
    reason = obstacle(folder, process)
    return f"{ANSWER_THERE} {reason}" if reason in (NOT_CONNECTED, NOT_LOADED) else ANSWER_THERE
