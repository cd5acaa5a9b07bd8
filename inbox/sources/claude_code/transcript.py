"""Turns the lines of one session's file into events, and keeps what they say of its run."""

import logging
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from inbox.events import AnyEvent, EntryKind, EntrySeen, MessageArrived, Prompted, Run, Time, Tokens
from inbox.lib import summaries
from inbox.sources.claude_code.calls import Call, Calls, text_in
from inbox.sources.claude_code.folder import Json, SessionFile, agent_of
from inbox.sources.claude_code.lines import LineReader

log = logging.getLogger(__name__)

INTERRUPTED = "[Request interrupted by user"
# How the lines begin that hold a slash command or a `!` command, or their output. No run need follow one.
LOCAL_COMMAND = ("<command-", "<local-command-", "<bash-")
MARKUP = re.compile(r"<command-message>[^<]*</command-message>|</?(?:command|local-command|bash)-[a-z]+>")
TASK_ENDINGS: dict[str, Run] = {"completed": "idle", "failed": "failed", "killed": "stopped"}
TITLE_LENGTH = 80

check_time = TypeAdapter(Time).validate_python


class RunState(NamedTuple):
    run: Run
    at: int
    detail: str = ""


def tagged(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def as_typed(prompt: str) -> str:
    """Claude Code stores a slash command that starts a run as tags."""
    if prompt.startswith("<command-") and (name := tagged("command-name", prompt)):
        return f"{name} {tagged('command-args', prompt)}".strip()
    return prompt


def time_of(line: Json) -> int:
    if "timestamp" not in line:
        return 0
    at = round(datetime.fromisoformat(line["timestamp"]).timestamp() * 1000)
    return check_time(at)


def tokens_of(usage: Json) -> Tokens:
    return Tokens(
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        cache_read=usage.get("cache_read_input_tokens") or 0,
        cache_write=usage.get("cache_creation_input_tokens") or 0,
    )


class Transcript:
    def __init__(self, file: SessionFile, child_of: Callable[[Call], str | None] = lambda call: None) -> None:
        self.file = file
        self.id = file.id
        self.lines = LineReader(file.path)
        self.calls = Calls(file.id, child_of)
        # By rank: 0 is its first prompt, 1 what the model called it, and 2 what a person did.
        self.titles: dict[int, str] = {}
        self.directory = ""
        self.branch = ""
        self.model = ""
        self.created_at = 0
        # The time of the latest entry, and how many share it. The file's order counts, so times never go back.
        self.latest_at = 0
        self.place = 0
        self.prompted_at = 0
        # When the end of a subagent or a command last set it going.
        self.woken_at = 0
        # None until a run begins.
        self.state: RunState | None = None
        # Whether the model has given a final answer since it was last spoken to.
        self.has_answered = False
        self.step: tuple[str, Tokens | None] = ("", None)
        # How each subagent that ran in the background ended, by its agent id.
        self.ended_tasks: dict[str, RunState] = {}

    def read(self) -> Iterator[AnyEvent]:
        """The events of the lines that are new."""
        for line in self.lines.read():
            try:
                events = list(self.translate(line))
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
                log.warning("Skipped a line of %s that is not as expected: %.200r", self.file.path, error)
            else:
                yield from events

    def catch_up(self) -> None:
        """Reads the new lines only for what they say of the run and the calls."""
        for _ in self.read():
            pass

    def translate(self, line: Json) -> Iterator[AnyEvent]:
        at = time_of(line)
        if "cwd" in line:
            self.created_at = self.created_at or at
            self.directory = self.directory or str(line["cwd"])
            self.branch = str(line.get("gitBranch") or self.branch)
        match line:
            case {"type": "assistant", "isApiErrorMessage": True}:
                reason = text_in(line["message"]["content"])
                self.state = RunState("failed", at, reason)
                yield self.entry(line["uuid"], "error", reason, at)
            case {"type": "assistant", "message": message} if message.get("model") != "<synthetic>":
                yield from self.reply(line, message, at)
            case {"type": "user", "message": {"content": [{"type": "tool_result"}, *_] as blocks}}:
                yield from self.results(line, blocks, at)
            case {"type": "user", "message": {"content": content}}:
                yield from self.said_to_model(line, line["uuid"], text_in(content), at)
            case {"attachment": {"type": "queued_command", "prompt": content} as queued}:
                yield from self.said_to_model(queued, line["uuid"], text_in(content), at)
            case {"type": "call-started", "toolUseId": str(id)}:
                self.calls.started(id, at)
            case {"type": "queue-operation", "operation": "enqueue", "content": str(text)}:
                self.note_task_end(text, at)
            case {"type": "system", "subtype": "turn_duration"} if self.state and self.state.run == "working":
                self.state = RunState("idle", at)
            case {"type": "system", "subtype": "compact_boundary"}:
                yield self.entry(line["uuid"], "note", "The conversation was compacted.", at)
            case {"type": "ai-title", "aiTitle": str(title)}:
                self.titles[1] = title
            case {"type": "custom-title", "customTitle": str(title)}:
                self.titles[2] = title

    def reply(self, line: Json, message: Json, at: int) -> Iterator[EntrySeen]:
        """Each block of a reply has a line of its own, which repeats the reply's usage so far."""
        own_id = line.get("sessionId")
        is_copy = "forkedFrom" in line or (not agent_of(self.id) and line.get("requestSessionId", own_id) != own_id)
        self.model = str(message["model"])
        self.note_work(at)
        self.has_answered = message.get("stop_reason") in ("end_turn", "stop_sequence", "refusal")
        step = (message["id"], None if is_copy else tokens_of(message.get("usage") or {}))
        if step != self.step:
            self.step = step
            yield self.placed(EntrySeen(session=self.id, key=step[0], kind="step", name=self.model, tokens=step[1]), at)
        for number, block in enumerate(message["content"]):
            match block:
                case {"type": "text", "text": str(text)} if text.strip():
                    yield self.entry(f"{line['uuid']}/{number}", "text", text, at)
                case {"type": "thinking", "thinking": str(text)} if text.strip():
                    yield self.entry(f"{line['uuid']}/{number}", "thought", text, at)
                case {"type": "tool_use"}:
                    yield self.placed(self.calls.made(block, line, self.directory, is_copy), at)

    def results(self, line: Json, blocks: list[Json], at: int) -> Iterator[EntrySeen]:
        for block in blocks:
            if block["type"] == "tool_result" and (event := self.calls.finished(block, line, at)):
                yield self.placed(event, at)

    def said_to_model(self, line: Json, key: str, text: str, at: int) -> Iterator[AnyEvent]:
        origin = line.get("origin") or {}
        kind = origin.get("kind")
        is_ours = "sessionsite" in (origin.get("name"), origin.get("plugin"))
        if text.startswith(INTERRUPTED) and not kind:
            self.state = RunState("stopped", at)
        elif line.get("isCompactSummary"):
            yield self.entry(key, "note", text, at)
        elif text.startswith(LOCAL_COMMAND) and not kind:
            if not line.get("isMeta") and (words := MARKUP.sub(" ", text).strip()):
                yield self.entry(key, "note", words, at)
        elif kind == "task-notification" or line.get("commandMode") == "task-notification":
            self.note_task_end(text, at)
            self.note_work(at)
            self.woken_at = at
            yield self.entry(key, "note", tagged("summary", text) or text, at)
        elif is_ours:
            self.note_work(at)
            self.prompted_at = at
            yield MessageArrived(session=self.id, entry=self.entry(key, "prompt", text, at))
        elif kind not in (None, "human"):
            self.note_work(at)
            yield self.entry(key, "note", text, at)
        elif not line.get("isMeta"):
            yield from self.prompt(key, as_typed(text), at)

    def prompt(self, key: str, text: str, at: int) -> Iterator[AnyEvent]:
        # A subagent's first prompt is its parent's, and so must lift no stop.
        if self.state or not agent_of(self.id):
            yield Prompted(session=self.id, key=key, text=text, at=at)
        self.note_work(at)
        self.prompted_at = at
        self.titles.setdefault(0, summaries.line(text, TITLE_LENGTH))
        yield self.entry(key, "prompt", text, at)

    def note_work(self, at: int) -> None:
        self.has_answered = False
        if not self.state or self.state.run != "working":
            self.state = RunState("working", at)

    def note_task_end(self, text: str, at: int) -> None:
        if text.startswith("<task-notification>") and (ending := TASK_ENDINGS.get(tagged("status", text))):
            id = tagged("task-id", text)
            self.calls.background_commands.discard(id)
            # Its parent may read the notice long after it was queued, when the subagent runs again.
            earlier = self.ended_tasks.get(id)
            if not earlier or earlier.detail != text:
                self.ended_tasks[id] = RunState(ending, at, text)

    def entry(self, key: str, kind: EntryKind, text: str, at: int) -> EntrySeen:
        return self.placed(EntrySeen(session=self.id, key=key, kind=kind, text=text), at)

    def placed(self, event: EntrySeen, at: int) -> EntrySeen:
        self.place = 0 if at > self.latest_at else self.place + 1
        self.latest_at = max(at, self.latest_at)
        event.at = self.latest_at
        event.place = self.place
        return event
