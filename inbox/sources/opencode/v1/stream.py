"""OpenCode 1's event stream, as our events."""

from collections.abc import Iterator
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


@dataclass
class Run:
    """What later events leave out, and so must be remembered until the session goes idle."""

    step: Json | None = None
    first_part: str = ""
    error: Json | None = None
    place: int = 1
    texts: dict[str, str] = field(default_factory=dict)
    # A user message's time, and the id of its first text.
    prompts: dict[str, tuple[int, str]] = field(default_factory=dict)


class Translator:
    """Each method is named after the event that it reads. An event with no method is skipped."""

    def __init__(self, projects: dict[str, str]) -> None:
        self.projects = projects
        self.runs: dict[str, Run] = {}
        self.idle: dict[str, None] = {}

    def __call__(self, raw: str) -> list[AnyEvent]:
        return each(self.read, [raw])

    def read(self, raw: str) -> Events:
        event = events.loads(raw)["payload"]
        if method := getattr(self, "on_" + event["type"].replace(".", "_"), None):
            data = event["properties"]
            yield from method(data.get("sessionID"), data) or ()

    def run(self, id: str) -> Run:
        return self.runs.get(id) or self.runs.setdefault(id, Run())

    def on_project_updated(self, id: None, data: Json) -> None:
        self.projects[data["id"]] = checked_path(data["worktree"])

    def on_session_created(self, id: str, data: Json) -> Events:
        yield objects.session(data["info"], self.projects)

    on_session_updated = on_session_created

    def on_session_deleted(self, id: str, data: Json) -> Events:
        self.runs.pop(id, None)
        yield SessionDeleted(session=data["info"]["id"])

    def on_session_status(self, id: str, data: Json) -> Events:
        if data["status"]["type"] != "idle":
            self.idle.pop(id, None)
            run = self.run(id)
            run.error = None
            yield objects.running(id, data["status"])
        elif id not in self.idle:
            # Idle often comes twice, and only the first time do we know how the run ended.
            self.idle[id] = None
            if len(self.idle) > 1000:
                del self.idle[next(iter(self.idle))]
            run = self.runs.pop(id, Run())
            # A prompt's text may come just after this.
            if unread := {key: prompt for key, prompt in run.prompts.items() if not prompt[1]}:
                self.runs[id] = Run(prompts=unread)
            last = run.step or {"role": "assistant", "time": {"created": 0}, "finish": "stop"}
            last = objects.with_finish(last, run.first_part)
            ended = objects.ending(id, last | {"error": run.error} if run.error else last)
            yield ended.model_copy(update={"at": clock.now()})
            # Unless we saw how it ended, that was a guess, which its transcript will correct.
            if not run.step or (ended.state == "stopped" and not run.error):
                yield TranscriptOutdated(session=id)

    def on_session_error(self, id: str | None, data: Json) -> Events:
        if id and (error := data.get("error")):
            aborted = error["name"] == objects.ABORTED
            failed = StateSeen(session=id, state="failed", detail=objects.error_text(error))
            if id not in self.idle:
                self.run(id).error = error
            elif not aborted:
                yield failed

    def on_message_updated(self, id: str, data: Json) -> Events:
        info = data["info"]
        if info["role"] == "user":
            self.run(id).prompts.setdefault(info["id"], (info["time"]["created"], ""))
            return
        # Read before it is remembered, or a malformed one would cost us the end of its run.
        entries = list(objects.step(info))
        if id not in self.idle:
            run = self.run(id)
            if not run.step or run.step["id"] != info["id"]:
                run.place, run.first_part = 1, ""
            if not run.step or info["time"]["created"] >= run.step["time"]["created"]:
                run.step = info
        yield from entries

    def on_message_part_updated(self, id: str, data: Json) -> Events:
        part, run = data["part"], self.runs.get(id) or Run()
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
                yield Progressed(session=id)

    def on_message_part_delta(self, id: str, data: Json) -> Events:
        key, texts = f"{data['messageID']}/{data['partID']}", self.run(id).texts
        # Without its start a delta would show a false text; the whole comes when it ends.
        if data["field"] == "text" and key in texts and len(texts[key]) < limits.STORED_TEXT:
            texts[key] += data["delta"]
            yield EntrySeen(session=id, key=key, kind="text", status="running", text=texts[key], at=clock.now())
        else:
            yield Progressed(session=id)

    def on_message_removed(self, id: str, data: Json) -> Events:
        yield EntriesRemoved(session=id, key=data["messageID"])

    def on_message_part_removed(self, id: str, data: Json) -> Events:
        yield EntriesRemoved(session=id, key=f"{data['messageID']}/{data['partID']}")

    def on_permission_asked(self, id: str, data: Json) -> Events:
        return (request.model_copy(update={"at": clock.now()}) for request in objects.permission(data))

    def on_permission_replied(self, id: str, data: Json) -> Events:
        yield RequestSettled(
            session=id, id=data["requestID"], state="denied" if data["reply"] == "reject" else "allowed"
        )

    def on_question_asked(self, id: str, data: Json) -> Events:
        return (request.model_copy(update={"at": clock.now()}) for request in objects.form(data))

    def on_question_replied(self, id: str, data: Json) -> Events:
        yield RequestSettled(session=id, id=data["requestID"], state="answered", answers=data.get("answers"))

    def on_question_rejected(self, id: str, data: Json) -> Events:
        yield RequestSettled(session=id, id=data["requestID"], state="dismissed")
