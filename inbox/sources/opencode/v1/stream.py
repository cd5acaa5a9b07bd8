"""OpenCode 1's event stream, as our events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from inbox import clock, events, limits
from inbox.events import (
    AnyEvent,
    EntriesRemoved,
    EntrySeen,
    Progressed,
    RequestSettled,
    SessionDeleted,
    StateSeen,
    TranscriptOutdated,
)
from inbox.sources.opencode.base import Json, checked_path, each
from inbox.sources.opencode.v1 import objects

Events = Iterator[AnyEvent]
IDLE_REMEMBERED = 1000


@dataclass
class Run:
    """What we remember of a session's run until it goes idle, because later events leave it out."""

    step: Json | None = None
    first_part: str = ""
    error: Json | None = None
    place: int = 1
    texts: dict[str, str] = field(default_factory=dict)
    # A user message's time, and the id of its first text.
    prompts: dict[str, tuple[int, str]] = field(default_factory=dict)


class Translator:
    """Each method is named after the event that it reads. An event with no method is skipped."""

    def __init__(self, projects: dict[str, str], branch_changed: Callable[[], None] = lambda: None) -> None:
        self.projects = projects
        self.branch_changed = branch_changed
        self.runs: dict[str, Run] = {}
        # The sessions that went idle most recently, as an ordered set.
        self.idle: dict[str, None] = {}

    def __call__(self, raw: str) -> list[AnyEvent]:
        return each(self.read, [raw])

    def read(self, raw: str) -> Events:
        event = events.loads(raw)["payload"]
        if method := getattr(self, "on_" + event["type"].replace(".", "_"), None):
            data = event["properties"]
            yield from method(data.get("sessionID"), data) or ()

    def run(self, session_id: str) -> Run:
        return self.runs.get(session_id) or self.runs.setdefault(session_id, Run())

    def on_project_updated(self, session_id: None, data: Json) -> None:
        self.projects[data["id"]] = checked_path(data["worktree"])

    def on_vcs_branch_updated(self, session_id: None, data: Json) -> None:
        self.branch_changed()

    def on_session_created(self, session_id: str, data: Json) -> Events:
        yield objects.session(data["info"], self.projects)

    on_session_updated = on_session_created

    def on_session_deleted(self, session_id: str, data: Json) -> Events:
        self.runs.pop(session_id, None)
        yield SessionDeleted(session=data["info"]["id"])

    def on_session_status(self, session_id: str, data: Json) -> Events:
        if data["status"]["type"] != "idle":
            self.idle.pop(session_id, None)
            run = self.run(session_id)
            run.error = None
            yield objects.running(session_id, data["status"])
        elif session_id not in self.idle:
            # Idle often comes twice, and only the first time do we know how the run ended.
            self.idle[session_id] = None
            if len(self.idle) > IDLE_REMEMBERED:
                del self.idle[next(iter(self.idle))]
            run = self.runs.pop(session_id, Run())
            # A prompt's text may arrive just after the idle status.
            if unread := {key: prompt for key, prompt in run.prompts.items() if not prompt[1]}:
                self.runs[session_id] = Run(prompts=unread)
            last = run.step or {"role": "assistant", "time": {"created": 0}, "finish": "stop"}
            last = objects.with_finish(last, run.first_part)
            ended = objects.ending(session_id, last | {"error": run.error} if run.error else last)
            yield ended.model_copy(update={"at": clock.now()})
            # If we did not see how the run ended, that state was a guess. The transcript will correct it.
            if not run.step or (ended.state == "stopped" and not run.error):
                yield TranscriptOutdated(session=session_id)

    def on_session_error(self, session_id: str | None, data: Json) -> Events:
        if session_id and (error := data.get("error")):
            aborted = error["name"] == objects.ABORTED
            failed = StateSeen(session=session_id, state="failed", detail=objects.error_text(error))
            if session_id not in self.idle:
                self.run(session_id).error = error
            elif not aborted:
                yield failed

    def on_message_updated(self, session_id: str, data: Json) -> Events:
        info = data["info"]
        if info["role"] == "user":
            self.run(session_id).prompts.setdefault(info["id"], (info["time"]["created"], ""))
            return
        # Parse the step before remembering it. A malformed step would later make the run's end unreadable.
        entries = list(objects.step(info))
        if session_id not in self.idle:
            run = self.run(session_id)
            if not run.step or run.step["id"] != info["id"]:
                run.place = 1
                run.first_part = ""
            if not run.step or info["time"]["created"] >= run.step["time"]["created"]:
                run.step = info
        yield from entries

    def on_message_part_updated(self, session_id: str, data: Json) -> Events:
        part = data["part"]
        run = self.runs.get(session_id) or Run()
        if part["messageID"] in run.prompts:
            if part["type"] == "text":
                at, first = run.prompts[part["messageID"]]
                run.prompts[part["messageID"]] = at, first or part["id"]
                yield from objects.prompt(part, first in ("", part["id"]), at, clock.now())
            elif part["type"] == "file":
                yield objects.file(part, run.prompts[part["messageID"]][0])
            return
        run.place += 1
        run.first_part = run.first_part or part["type"]
        for entry in objects.output(part, data.get("time") or clock.now(), run.place):
            entry = objects.within_step(entry, run.step)
            if entry.kind == "text" and entry.status == "running":
                run.texts[entry.key] = entry.text
            else:
                run.texts.pop(entry.key, None)
            yield entry
            if entry.kind == "call" and entry.status == "running":
                # A command's part is sent again whenever it prints.
                yield Progressed(session=session_id)

    def on_message_part_delta(self, session_id: str, data: Json) -> Events:
        key = f"{data['messageID']}/{data['partID']}"
        texts = self.run(session_id).texts
        # If we missed a text's start, its deltas would show a wrong text. The whole text comes at its end.
        if data["field"] == "text" and key in texts and len(texts[key]) < limits.STORED_TEXT:
            texts[key] += data["delta"]
            yield EntrySeen(session=session_id, key=key, kind="text", status="running", text=texts[key], at=clock.now())
        else:
            yield Progressed(session=session_id)

    def on_message_removed(self, session_id: str, data: Json) -> Events:
        yield EntriesRemoved(session=session_id, key=data["messageID"])

    def on_message_part_removed(self, session_id: str, data: Json) -> Events:
        yield EntriesRemoved(session=session_id, key=f"{data['messageID']}/{data['partID']}")

    def on_permission_asked(self, session_id: str, data: Json) -> Events:
        return (request.model_copy(update={"at": clock.now()}) for request in objects.permission(data))

    def on_permission_replied(self, session_id: str, data: Json) -> Events:
        yield RequestSettled(
            session=session_id, id=data["requestID"], state="denied" if data["reply"] == "reject" else "allowed"
        )

    def on_question_asked(self, session_id: str, data: Json) -> Events:
        return (request.model_copy(update={"at": clock.now()}) for request in objects.form(data))

    def on_question_replied(self, session_id: str, data: Json) -> Events:
        yield RequestSettled(session=session_id, id=data["requestID"], state="answered", answers=data.get("answers"))

    def on_question_rejected(self, session_id: str, data: Json) -> Events:
        yield RequestSettled(session=session_id, id=data["requestID"], state="dismissed")
