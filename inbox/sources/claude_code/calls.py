"""The tool calls of one transcript, and how each has ended."""

import json
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from inbox import clock
from inbox.calls import CallDescription, absolute
from inbox.events import EntrySeen, Status
from inbox.sources.claude_code import long_outputs, tool_calls
from inbox.sources.claude_code.folder import Json

EXIT_CODE = re.compile(r"Exit code (\d{1,9})\n?")
# A request may still be matched to a call that has ended, so the latest ones are kept.
ENDED_CALLS_KEPT = 50
PATH_ARGUMENTS = ("file_path", "notebook_path", "path")


def text_in(content: object) -> str:
    """The text of a message or a result, with a word in place of each picture or document."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = [block for block in content if isinstance(block, dict)]
    return "\n".join(block.get("text") or f"[{block.get('tool_name') or block.get('type')}]" for block in blocks)


@dataclass
class Call:
    id: str
    tool: str = ""
    arguments: Json = field(default_factory=dict)
    # Where the session's shell stood when the call was made.
    directory: str = ""
    # A fork begins with copies of its original's calls, which it did not make.
    is_copy: bool = False
    started_at: int = 0
    ended_at: int = 0
    was_cut_off: bool = False
    # What became of its request, if it made one. Empty until that is known.
    verdict: Literal["", "allowed", "denied", "expired"] = ""
    answers: Json = field(default_factory=dict)

    @property
    def decided_at(self) -> int:
        return self.started_at or self.ended_at

    def agrees_with(self, arguments: Json) -> bool:
        """A hook's arguments may have fields that the transcript's lack, and the other way round."""
        return all(self.has_argument(name, value) for name, value in arguments.items() if name in self.arguments)

    def has_argument(self, name: str, value: object) -> bool:
        """The transcript keeps what the model wrote. A hook gets a path in full, and "1" as a number."""
        own = self.arguments[name]
        if own == value or (isinstance(own, str) and own == json.dumps(value)):
            return True
        if name not in PATH_ARGUMENTS or not isinstance(own, str) or not isinstance(value, str):
            return False
        if own.startswith("~/"):
            return value.endswith(os.path.normpath(own.removeprefix("~")))
        return absolute(own.strip(), self.directory) == absolute(value, self.directory)


class Calls:
    def __init__(self, session: str, child_of: Callable[[Call], str | None]) -> None:
        self.session = session
        self.child_of = child_of
        self.open: dict[str, Call] = {}
        self.ended: dict[str, Call] = {}
        self.task_list = tool_calls.TaskList()
        # The ids of the commands that run on in the background.
        self.background_commands: set[str] = set()

    def get(self, id: str) -> Call | None:
        return self.open.get(id) or self.ended.get(id)

    def made(self, block: Json, line: Json, directory: str, is_copy: bool) -> EntrySeen:
        call = self.open.setdefault(block["id"], Call(block["id"]))
        call.tool = tool_calls.text(block, "name")
        call.arguments = dict(block["input"])
        call.directory = tool_calls.text(line, "cwd") or directory
        call.is_copy = is_copy
        description = tool_calls.describe(call.tool, call.arguments, directory, call.directory)
        if is_copy and description.files:
            description = CallDescription(summary=description.line)
        event = self.event(call, "running")
        event.input = call.arguments
        event.description = description
        return event

    def started(self, id: str, at: int) -> None:
        """This line may come before the one that makes the call."""
        call = self.ended.get(id) or self.open.setdefault(id, Call(id))
        call.started_at = at
        call.verdict = "allowed"

    def finished(self, block: Json, line: Json, at: int) -> EntrySeen | None:
        call = self.open.pop(block["tool_use_id"], None)
        if call is None:
            return None
        self.ended[call.id] = call
        if len(self.ended) > ENDED_CALLS_KEPT:
            del self.ended[next(iter(self.ended))]
        result = line["toolUseResult"] if isinstance(line.get("toolUseResult"), dict) else {}
        output = long_outputs.start_in(result) or text_in(block.get("content"))
        exit_code = EXIT_CODE.match(output) if block.get("is_error") and call.tool in tool_calls.SHELLS else None
        call.ended_at = at
        call.verdict = call.verdict or verdict_in(line)
        call.answers = result["answers"] if isinstance(result.get("answers"), dict) else {}
        event = self.event(call, "completed" if exit_code or not block.get("is_error") else failure_in(line))
        call.was_cut_off = event.status == "interrupted"
        event.ended_at = at
        event.text = output[exit_code.end() :] if exit_code else output
        event.exit = int(exit_code[1]) if exit_code else 0
        if event.status == "completed":
            event.description = self.effect(call, result)
        return event

    def effect(self, call: Call, result: Json) -> CallDescription | None:
        if call.tool in tool_calls.EDITORS and not call.is_copy:
            return CallDescription(files=[tool_calls.changed_file(call.tool, call.arguments, result, call.directory)])
        if result.get("backgroundTaskId") and not call.is_copy:
            self.background_commands.add(str(result["backgroundTaskId"]))
        return self.task_list.after(call.tool, call.arguments, result)

    def event(self, call: Call, status: Status) -> EntrySeen:
        return EntrySeen(
            session=self.session,
            key=call.id,
            kind="call",
            status=status,
            name=call.tool,
            child=None if call.is_copy else self.child_of(call),
            started_at=call.started_at or None,
        )

    def asking(self, tool: str, arguments: Json, asked_at: int, taken: Collection[str] = ()) -> Call | None:
        """The call that a request is for. A hook is not told its id, and may run before its line is written."""
        calls = [call for call in (*self.ended.values(), *self.open.values()) if call.tool == tool]
        calls = [call for call in calls if call.id not in taken]
        undecided = [call for call in calls if not 0 < call.decided_at < asked_at]
        matches = [call for call in undecided if call.agrees_with(arguments)]
        if not matches and clock.now() > asked_at + 2 * clock.SECOND:
            # Another hook may have decided before ours began, or may have rewritten the arguments.
            just_decided = [call for call in calls if call.decided_at > asked_at - clock.SECOND]
            matches = [call for call in reversed(just_decided) if call.agrees_with(arguments)]
            matches = matches or (undecided if len(undecided) == 1 else [])
        return next(iter(matches), None)


def verdict_in(line: Json) -> Literal["allowed", "denied", "expired"]:
    decision = (line.get("permissionDecision") or {}).get("decision")
    if decision == "accept" or line.get("toolCallEnded") == "stopped_during_run":
        return "allowed"
    if line.get("toolDenialKind") == "interrupted":
        return "expired"
    return "denied" if decision == "reject" or line.get("toolDenialKind") else "allowed"


def failure_in(line: Json) -> Status:
    """No and Esc in a dialog look the same, and both end the run."""
    ends_run = line.get("toolDenialKind") in ("interrupted", "user-rejected") and not line.get("userFeedback")
    return "interrupted" if ends_run else "failed"
