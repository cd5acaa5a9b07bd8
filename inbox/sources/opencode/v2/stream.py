"""OpenCode 2's event stream, as our events."""

from collections.abc import Callable, Iterator

from inbox import clock, events, limits
from inbox.events import (
    AnyEvent,
    ChildBound,
    EntriesRemoved,
    EntrySeen,
    Progressed,
    Prompted,
    RequestSettled,
    SessionDeleted,
    SessionSeen,
    StateSeen,
    TranscriptOutdated,
)
from inbox.sources.opencode import tool_calls, usage
from inbox.sources.opencode.base import Json, checked_path, each, mapping
from inbox.sources.opencode.v2 import objects

Events = Iterator[AnyEvent]
NEED_LOCATION = ("session.created", "form.created")


class Translator:
    """Each method is named after the event that it reads. An event with no method is skipped."""

    def __init__(
        self,
        projects: dict[str, str],
        on_directories_changed: Callable[[], None] = lambda: None,
        branch_changed: Callable[[], None] = lambda: None,
    ) -> None:
        self.branch_changed = branch_changed
        self.projects = projects
        self.on_directories_changed = on_directories_changed
        self.places: dict[str, int] = {}
        self.texts: dict[str, dict[str, str]] = {}
        # For each session, the tool of each call whose input still streams. Only the first event names it.
        self.tools: dict[str, dict[str, str]] = {}
        # The input of each running `write`, by its call's key, since the result does not repeat it.
        self.writes: dict[str, Json] = {}
        self.queued: dict[str, Json] = {}

    def __call__(self, raw: str) -> list[AnyEvent]:
        return each(self.read, [raw])

    def read(self, raw: str) -> Events:
        event = events.loads(raw)
        if method := getattr(self, "on_" + event["type"].replace(".", "_"), None):
            data = event["data"]
            if event["type"] in NEED_LOCATION:
                data.setdefault("location", event.get("location"))
            yield from method(data.get("sessionID"), data, event.get("created") or clock.now()) or ()

    def next_place(self, session_id: str) -> int:
        self.places[session_id] = place = self.places.get(session_id, 1) + 1
        return place

    def on_project_updated(self, session_id: None, data: Json, at: int) -> None:
        self.projects[data["id"]] = checked_path(data["canonical"])

    def on_worktree_resolved(self, session_id: None, data: Json, at: int) -> None:
        """Names a new repository's main worktree first. `project.updated` comes only after its first session."""
        self.projects.setdefault(data["projectID"], checked_path(data["directory"]))

    def on_vcs_branch_updated(self, session_id: None, data: Json, at: int) -> None:
        self.branch_changed()

    def on_agent_updated(self, session_id: None, data: Json, at: int) -> None:
        """No event announces that a directory has been loaded, but each load sends this event."""
        self.on_directories_changed()

    on_location_shutdown = on_agent_updated

    def on_session_created(self, session_id: str, data: Json, at: int) -> Events:
        yield objects.session(data | {"id": session_id, "time": {"created": at, "updated": at}}, self.projects)

    def on_session_forked(self, session_id: str, data: Json, at: int) -> Events:
        yield TranscriptOutdated(session=session_id)

    on_session_moved = on_session_compaction_ended = on_session_compaction_failed = on_session_forked

    def on_session_renamed(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, title=data["title"])

    def on_session_agent_selected(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, agent=data["agent"])

    def on_session_model_selected(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, model=objects.model_name(data["model"]))

    def on_session_archived(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, archived=True)

    def on_session_unarchived(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, archived=False)

    def on_session_deleted(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionDeleted(session=session_id)

    def on_session_revert_staged(self, session_id: str, data: Json, at: int) -> Events:
        revert = data["revert"]
        yield SessionSeen(session=session_id, undone_from=revert["messageID"], undo_keeps_files=not revert.get("files"))

    def on_session_revert_cleared(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, undone_from="")

    def on_session_revert_committed(self, session_id: str, data: Json, at: int) -> Events:
        yield EntriesRemoved(session=session_id)
        yield SessionSeen(session=session_id, undone_from="")
        # We may have missed the event that said where the undo began.
        yield TranscriptOutdated(session=session_id)

    def on_session_usage_updated(self, session_id: str, data: Json, at: int) -> Events:
        yield SessionSeen(session=session_id, cost=data["cost"], tokens=usage.tokens(data))

    def on_session_execution_started(self, session_id: str, data: Json, at: int) -> Events:
        yield StateSeen(session=session_id, state="working", at=at)

    def on_session_execution_succeeded(self, session_id: str, data: Json, at: int) -> Events:
        return self.ended(session_id, "idle", at)

    def on_session_execution_failed(self, session_id: str, data: Json, at: int) -> Events:
        return self.ended(session_id, "failed", at, data["error"]["message"])

    def on_session_execution_interrupted(self, session_id: str, data: Json, at: int) -> Events:
        return self.ended(session_id, "stopped", at)

    def ended(self, session_id: str, state: events.Run, at: int, detail: str = "") -> Events:
        self.places.pop(session_id, None)
        self.texts.pop(session_id, None)
        self.tools.pop(session_id, None)
        yield StateSeen(session=session_id, state=state, detail=detail, at=at)

    def on_session_retry_scheduled(self, session_id: str, data: Json, at: int) -> Events:
        yield objects.retrying(session_id, data, at)

    def on_session_inbox_enqueued(self, session_id: str, data: Json, at: int) -> Events:
        item = self.queued[data["inboxID"]] = data["item"]
        if item["type"] == "user":
            yield Prompted(session=session_id, key=data["inboxID"], text=item["payload"]["text"], at=clock.now())

    def on_session_inbox_cancelled(self, session_id: str, data: Json, at: int) -> None:
        self.queued.pop(data["inboxID"], None)

    def on_session_inbox_delivered(self, session_id: str, data: Json, at: int) -> Events:
        item = self.queued.pop(data["inboxID"], None)
        if item is None:
            yield TranscriptOutdated(session=session_id)
        elif item["type"] in ("user", "synthetic"):
            yield from objects.prompt(session_id, data["inboxID"], item["type"], item["payload"], at)

    def on_session_step_started(self, session_id: str, data: Json, at: int) -> Events:
        self.places[session_id] = 1
        model = objects.model_name(data.get("model"))
        yield StateSeen(session=session_id, state="working", at=at)
        yield SessionSeen(session=session_id, agent=data.get("agent"), model=model)
        key = data["assistantMessageID"]
        started = data.get("started", at)
        yield EntrySeen(session=session_id, key=key, kind="step", status="running", name=model, at=started, place=1)

    def on_session_step_ended(self, session_id: str, data: Json, at: int) -> Events:
        key = data["assistantMessageID"]
        error = data.get("error")
        status = objects.failure(error) if error else "completed"
        cost = data.get("cost") or 0
        tokens = usage.tokens(data)
        yield EntrySeen(session=session_id, key=key, kind="step", status=status, cost=cost, tokens=tokens, at=at)
        yield from objects.step_error(session_id, key, error, at)

    on_session_step_failed = on_session_step_ended

    def on_session_text_started(self, session_id: str, data: Json, at: int) -> Events:
        key = text_key(data, "text")
        self.texts.setdefault(session_id, {})[key] = ""
        yield EntrySeen(
            session=session_id, key=key, kind="text", status="running", at=at, place=self.next_place(session_id)
        )

    def on_session_text_delta(self, session_id: str, data: Json, at: int) -> Events:
        key = text_key(data, "text")
        texts = self.texts.get(session_id, {})
        # If we missed a text's start, its deltas would show a wrong text. The whole text comes at its end.
        if key in texts and len(texts[key]) < limits.STORED_TEXT:
            texts[key] += data["delta"]
            yield EntrySeen(session=session_id, key=key, kind="text", status="running", text=texts[key], at=at)
        else:
            yield Progressed(session=session_id)

    def on_session_reasoning_delta(self, session_id: str, data: Json, at: int) -> Events:
        yield Progressed(session=session_id)

    on_session_tool_input_delta = on_session_compaction_delta = on_session_reasoning_delta

    def on_session_text_ended(self, session_id: str, data: Json, at: int) -> Events:
        key = text_key(data, "text")
        self.texts.get(session_id, {}).pop(key, None)
        yield EntrySeen(session=session_id, key=key, kind="text", text=data["text"], at=at)

    def on_session_reasoning_started(self, session_id: str, data: Json, at: int) -> Events:
        key = text_key(data, "thought")
        yield EntrySeen(
            session=session_id, key=key, kind="thought", status="running", at=at, place=self.next_place(session_id)
        )

    def on_session_reasoning_ended(self, session_id: str, data: Json, at: int) -> Events:
        yield EntrySeen(session=session_id, key=text_key(data, "thought"), kind="thought", text=data["text"], at=at)

    def on_session_tool_input_started(self, session_id: str, data: Json, at: int) -> Events:
        key = call_key(data)
        place = self.next_place(session_id)
        self.tools.setdefault(session_id, {})[key] = data["name"]
        yield EntrySeen(
            session=session_id, key=key, kind="call", status="running", name=data["name"], at=at, place=place
        )

    def on_session_tool_called(self, session_id: str, data: Json, at: int) -> Events:
        key = call_key(data)
        if tool := self.tools.get(session_id, {}).pop(key, None):
            fields = objects.call_input(tool, data["input"], {})
            if tool == "write":
                self.writes[key] = data["input"]
            yield EntrySeen(session=session_id, key=key, kind="call", status="running", at=at, started_at=at, **fields)
        else:
            yield TranscriptOutdated(session=session_id)

    def on_session_tool_progress(self, session_id: str, data: Json, at: int) -> Events:
        if child := objects.child(data.get("metadata")):
            yield ChildBound(session=session_id, call=call_key(data), child=child)
        else:
            yield Progressed(session=session_id)

    def on_session_tool_delegated(self, session_id: str, data: Json, at: int) -> Events:
        yield ChildBound(session=session_id, call=call_key(data), child=data["childSessionID"])

    def on_session_tool_success(self, session_id: str, data: Json, at: int) -> Events:
        changed = tool_calls.result_description(mapping(data.get("metadata")))
        result = objects.result(data)
        if written := self.writes.pop(call_key(data), None):
            changed = objects.call_input("write", written, data)["description"]
        elif tool_calls.write_metadata(result["text"]):
            yield TranscriptOutdated(session=session_id)  # it began before we connected
        yield EntrySeen(session=session_id, key=call_key(data), kind="call", at=at, description=changed, **result)

    on_session_tool_failed = on_session_tool_success

    def on_permission_asked(self, session_id: str, data: Json, at: int) -> Events:
        return (request.model_copy(update={"at": clock.now()}) for request in objects.permission(data))

    def on_permission_replied(self, session_id: str, data: Json, at: int) -> Events:
        yield RequestSettled(
            session=session_id, id=data["requestID"], state="denied" if data["reply"] == "reject" else "allowed"
        )

    def on_form_created(self, session_id: None, data: Json, at: int) -> Events:
        form = data["form"]
        if form["sessionID"] == objects.NO_SESSION:
            yield objects.form_session(form, data["location"]["directory"])
        yield from (request.model_copy(update={"at": clock.now()}) for request in objects.form(form))

    def on_form_replied(self, session_id: str, data: Json, at: int) -> Events:
        answers = [value if isinstance(value, list) else [str(value)] for value in data.get("answer", {}).values()]
        yield RequestSettled(session=objects.session_of_form(data), id=data["id"], state="answered", answers=answers)

    def on_form_cancelled(self, session_id: str, data: Json, at: int) -> Events:
        yield RequestSettled(session=objects.session_of_form(data), id=data["id"], state="dismissed")


def call_key(data: Json) -> str:
    return f"{data['assistantMessageID']}/{data['id']}"


def text_key(data: Json, kind: str) -> str:
    return f"{data['assistantMessageID']}/{kind}-{data['ordinal']}"
