"""Why a session cannot be answered, written to or stopped from here, in words for its page."""

from inbox.events import ObstaclesSeen
from inbox.sources.claude_code import plugin
from inbox.sources.claude_code.folder import Folder
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.terminal import Terminal

ENDED = "This session is not open in a terminal. To carry on with it, copy its resume command, under **More**."
UNATTENDED = "This session has no terminal, so it takes no messages from here."
NOT_CONNECTED = (
    "Claude Code is not connected, so this session can only be read."
    " Connect it on the Servers page, or run `sessionsite connect claude`."
)
NOT_LOADED = "This session has not loaded our plugin, so it can only be read. Type `/reload-plugins` in its terminal."
MODS_OFF = (
    "Mods are off in this session. So it takes no messages from here, Stop takes effect at its next tool call,"
    " and a background subagent's request can be answered here only while you have the inbox in view."
)


def unreachable(folder: Folder, process: Process | None) -> str:
    """Empty if our hooks run in the process."""
    if process is None:
        return ENDED
    if not plugin.is_connected(folder.path):
        return NOT_CONNECTED
    return "" if Terminal(folder, process.pid).has_hooks() else NOT_LOADED


def of_process(folder: Folder, process: Process | None) -> tuple[str, str]:
    """What prevents a message, and what prevents a stop."""
    reason = unreachable(folder, process)
    if reason or process is None:
        return reason, reason
    if Terminal(folder, process.pid).has_mod():
        return "", ""
    return (MODS_OFF if process.entrypoint == "cli" else UNATTENDED), ""


def event(id: str, obstacles: tuple[str, str]) -> ObstaclesSeen:
    return ObstaclesSeen(session=id, message=obstacles[0], stop=obstacles[1])
