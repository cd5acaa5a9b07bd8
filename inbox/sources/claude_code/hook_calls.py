"""Our side of `ask.sh`: the files of one call of a hook, which waits for a reply."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from inbox import clock
from inbox.lib import files, pipes
from inbox.sources.claude_code import tool_calls
from inbox.sources.claude_code.folder import SESSION_ID, Folder, Json, read_object, session_id

SUFFIXES = (".ready", "", ".bell", ".reply", ".partial", ".taken", ".call")
ID_PREFIX = "claude-"
TAKING_SECONDS = 3


def waiting_names(folder: Folder) -> list[str]:
    return [name.removesuffix(".ready") for name in files.names_in(folder.requests) if name.endswith(".ready")]


class HookCall:
    def __init__(self, folder: Folder, name: str) -> None:
        """`name` is the id of Claude Code's process, a dash, and random letters."""
        self.folder = folder
        self.name = name
        self.id = ID_PREFIX + name
        self.held_at = 0

    def file(self, suffix: str) -> Path:
        return self.folder.requests / f"{self.name}{suffix}"

    @cached_property
    def payload(self) -> Json:
        return read_object(self.file(""))

    @cached_property
    def asked_at(self) -> int:
        return files.modified_at(self.file(""))

    @property
    def is_well_formed(self) -> bool:
        return self.pid.isdecimal() and SESSION_ID.fullmatch(self.session) is not None

    @property
    def pid(self) -> str:
        return self.name.partition("-")[0]

    @property
    def event_name(self) -> str:
        return tool_calls.text(self.payload, "hook_event_name")

    @property
    def session(self) -> str:
        return session_id(tool_calls.text(self.payload, "session_id"), self.payload.get("agent_id"))

    @property
    def tool(self) -> str:
        return tool_calls.text(self.payload, "tool_name")

    @property
    def arguments(self) -> Json:
        arguments = self.payload.get("tool_input")
        return arguments if isinstance(arguments, dict) else {}

    def is_waiting(self) -> bool:
        return pipes.ring(self.file(".bell"))

    def hold(self, seconds: int) -> None:
        """A sign of life. The hook lets go if no other comes in that time."""
        if clock.now() >= self.held_at + clock.SECOND:
            self.held_at = clock.now()
            pipes.ring(self.file(".bell"), f"wait {seconds}")

    def let_go(self) -> None:
        """The hook ends with no reply, which leaves the request to Claude Code."""
        pipes.ring(self.file(".bell"), "wait 0")

    def send(self, reply: Json) -> bool:
        """Returns whether a hook is there to take it."""
        with suppress(OSError):
            files.publish(self.file(".reply"), reply, scratch=self.file(".partial"))
            return pipes.ring(self.file(".bell"), "reply")
        return False

    def send_and_confirm(self, reply: Json) -> bool:
        """The hook takes a reply by moving it, and we withdraw it by removing it, so only one of us can succeed."""
        if not self.is_waiting():
            return False
        if self.send(reply):
            files.wait_for(lambda: not self.file(".reply").exists() or not self.is_waiting(), TAKING_SECONDS)
        return not files.withdraw(self.file(".reply")) and self.taken_at() > 0

    def taken_reply(self) -> Json:
        return read_object(self.file(".taken"))

    def taken_at(self) -> int:
        return files.modified_at(self.file(".taken"))

    def note_call(self, id: str) -> None:
        """Tells whoever replies, who may be in another process, which of several identical calls this is for."""
        with suppress(OSError):
            self.file(".call").write_text(id, encoding="utf-8")

    def noted_call(self) -> str:
        return files.text_of(self.file(".call"))

    def remove(self) -> None:
        for suffix in SUFFIXES:
            files.withdraw(self.file(suffix))
