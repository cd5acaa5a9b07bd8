"""OpenCode 2's sessions, messages and requests, as events."""

from collections.abc import Iterator
from typing import Any

from inbox.events import AnyEvent, EntrySeen, Prompted, Question, RequestSeen, Run, SessionSeen, StateSeen, Status
from inbox.sources.mcp_forms import BOUNDS
from inbox.sources.opencode import tool_calls, usage
from inbox.sources.opencode.base import Json, attachment, exit_status, mapping, project_of

# In place of a session's id, on a form that belongs to a directory: an MCP server's question, say.
NO_SESSION = "global"
OUTCOMES: dict[str, Run] = {"succeeded": "idle", "failed": "failed", "interrupted": "stopped"}
CHILD_INTERRUPTED = "Subagent cancelled"
PERMISSION_FIELDS = {"id", "sessionID", "source", "action", "resources", "save", "message", "metadata"}
FORM_FIELDS = {"id", "sessionID", "title", "fields", "metadata"}
FORM_METADATA = {"kind", "tool", "message"}
# The keys of a form's field that `Question` has under the same name.
SAME_IN_QUESTION = {"key", "type", "title", "options", "required", "hidden", "default", "when", "url"}
SAME_IN_QUESTION |= {"placeholder", "format", "pattern"}


def model_name(model: Json | None) -> str:
    return f"{model['providerID']}/{model['id']}" if model else ""


def session(info: Json, projects: dict[str, str]) -> SessionSeen:
    directory = info["location"]["directory"]
    time = info["time"]
    return SessionSeen(
        session=info["id"],
        parent=info.get("parentID"),
        title=info.get("title"),
        project=projects.get(info["projectID"]) or project_of(directory, info.get("subpath", "")),
        directory=directory,
        checkout=project_of(directory, info.get("subpath", "")),
        agent=info.get("agent"),
        model=model_name(info.get("model")),
        archived=bool(time.get("archived")),
        cost=info.get("cost"),
        tokens=usage.tokens(info),
        undone_from=mapping(info.get("revert")).get("messageID", ""),
        undo_keeps_files=not mapping(info.get("revert")).get("files"),
        created_at=time["created"],
        updated_at=last_change(info),
    )


def last_change(info: Json) -> int:
    return max(info["time"]["updated"], info["time"].get("idle", 0))


def ending(info: Json) -> StateSeen:
    """A run that began and never went idle was cut off, by a crash or by a bare rejection."""
    time = info["time"]
    if time.get("busy", 0) > time.get("idle", 0):
        return StateSeen(session=info["id"], state="stopped", at=last_change(info))
    return StateSeen(session=info["id"], state=OUTCOMES.get(info.get("outcome", ""), "idle"), at=time.get("idle"))


def failed_run(info: Json, closing: Json) -> Iterator[StateSeen]:
    state = ending(info)
    if state.state == "failed" and closing.get("error"):
        yield state.model_copy(update={"detail": closing["error"]["message"]})


def retrying(session_id: str, retry: Json, at: int) -> StateSeen:
    return StateSeen(
        session=session_id, state="retrying", detail=retry["error"]["message"], retry_at=retry["at"], at=at
    )


def child(metadata: Any) -> str | None:
    child_id = mapping(metadata).get("sessionID")
    return child_id if isinstance(child_id, str) and child_id.startswith("ses") else None


def failure(error: Json) -> Status:
    interrupted = error.get("type") == "aborted" or str(error.get("message")).startswith(CHILD_INTERRUPTED)
    return "interrupted" if interrupted else "failed"


def result(state: Json) -> Json:
    """The fields of a call that has ended, from its stored state or from its last event."""
    error = state.get("error")
    metadata = state.get("metadata")
    lines = [
        part.get("text") or f"[{part.get('type')}]" * (part.get("type") != "text")
        for part in state.get("content") or []
    ]
    return {
        "status": failure(error) if error else "completed",
        "text": "\n".join([*lines, error["message"]] if error else lines),
        "child": child(metadata),
        "exit": exit_status(metadata),
    }


def call_input(tool: str, arguments: Json, state: Json) -> Json:
    metadata = mapping(state.get("metadata"))
    if tool == "write":
        metadata = metadata | tool_calls.write_metadata(result(state)["text"])
    return {"input": arguments, "description": tool_calls.describe(tool, arguments, metadata)}


def step_error(session_id: str, message: str, error: Json | None, at: int) -> Iterator[EntrySeen]:
    if error and failure(error) == "failed":
        yield EntrySeen(
            session=session_id, key=f"{message}/error", kind="error", text=error["message"], at=at, place=999
        )


def prompt(session_id: str, key: str, type: str, body: Json, at: int) -> Iterator[EntrySeen]:
    yield EntrySeen(session=session_id, key=key, kind="prompt" if type == "user" else "note", text=body["text"], at=at)
    for index, file in enumerate(body.get("files", [])):
        yield attachment(session_id, f"{key}/file-{index}", file.get("name") or file["mime"], at)


def compaction(session_id: str, body: Json) -> Iterator[EntrySeen]:
    key = body["id"]
    at = body["time"]["created"]
    if body["status"] == "completed":
        yield EntrySeen(
            session=session_id, key=key, kind="note", text=f"Compacted to this summary:\n{body['summary']}", at=at
        )
    yield from step_error(session_id, key, body.get("error"), at)


def message(session_id: str, body: Json, newest: bool) -> Iterator[AnyEvent]:
    """Only the newest step can still run; a crash leaves older ones marked as running."""
    key = body["id"]
    time = body["time"]
    at = time["created"]
    if body["type"] == "user":
        yield Prompted(session=session_id, key=key, text=body["text"], at=at)
    if body["type"] in ("user", "synthetic"):
        yield from prompt(session_id, key, body["type"], body, at)
    if body["type"] == "compaction":
        yield from compaction(session_id, body)
    if newest and body["type"] in ("agent-switched", "model-switched"):
        yield SessionSeen(session=session_id, agent=body.get("agent"), model=model_name(body.get("model")))
    if body["type"] != "assistant":
        return
    ended = time.get("completed")
    error = body.get("error")
    unfinished: Status = "running" if newest and not ended else "interrupted"
    yield EntrySeen(
        session=session_id,
        key=key,
        kind="step",
        status=(failure(error) if error else "completed") if ended else unfinished,
        name=model_name(body.get("model")),
        cost=body.get("cost") or 0,
        tokens=usage.tokens(body),
        at=at,
        place=1,
        ended_at=ended,
    )
    if newest:
        yield SessionSeen(session=session_id, agent=body.get("agent"), model=model_name(body.get("model")))
    if unfinished == "running" and body.get("retry"):
        yield retrying(session_id, body["retry"], at)
    counts = {"text": 0, "reasoning": 0}
    for place, part in enumerate(body["content"], 2):
        at = max(at, mapping(part.get("time")).get("created", 0))
        common = {"session": session_id, "at": at, "place": place}
        if part["type"] == "tool":
            state = part["state"]
            in_progress: Json = {"status": unfinished, "child": child(state.get("metadata"))}
            fields = result(state) if state["status"] in ("completed", "error") else in_progress
            yield EntrySeen(
                key=f"{key}/{part['id']}",
                kind="call",
                name=part["name"],
                **({} if state["status"] == "streaming" else call_input(part["name"], state["input"], state)),
                started_at=part["time"].get("ran"),
                ended_at=part["time"].get("completed"),
                **fields | common,
            )
        elif part["type"] in counts:
            # OpenCode returns an empty text while it is still streaming, so skip it.
            if part["text"]:
                kind: Any = "text" if part["type"] == "text" else "thought"
                yield EntrySeen(key=f"{key}/{kind}-{counts[part['type']]}", kind=kind, text=part["text"], **common)
            counts[part["type"]] += 1
    yield from step_error(session_id, key, error, ended or at)


def call_key(source: Any) -> str | None:
    source = mapping(source)
    return f"{source['messageID']}/{source['id']}" if "messageID" in source and "id" in source else None


def permission(request: Json) -> Iterator[RequestSeen]:
    yield RequestSeen(
        session=request["sessionID"],
        id=request["id"],
        kind="permission",
        call=call_key(request.get("source")),
        action=request["action"],
        resources=request["resources"],
        always=request.get("save") or [],
        message=request.get("message") or "",
        extra=tool_calls.unread(request, PERMISSION_FIELDS),
        **tool_calls.permission_fields(request["action"], mapping(request.get("metadata"))),
    )


def session_of_form(form: Json) -> str:
    """Every request needs a session, so a form that has none gets a session with the form's own id."""
    return form["id"] if form["sessionID"] == NO_SESSION else form["sessionID"]


def is_form(session: str) -> bool:
    return session.startswith("frm_")


def form_session(form: Json, directory: str) -> SessionSeen:
    return SessionSeen(session=form["id"], title=form["title"], project=directory, directory=directory)


def form(body: Json) -> Iterator[RequestSeen]:
    metadata = mapping(body.get("metadata"))
    yield RequestSeen(
        session=session_of_form(body),
        id=body["id"],
        kind="question",
        call=call_key(metadata.get("tool")),
        # The question tool calls every form "Questions".
        title="" if metadata.get("kind") == "question" else body["title"],
        message=str(metadata.get("message") or ""),
        questions=[question(field) for field in body["fields"]],
        extra=tool_calls.unread(body, FORM_FIELDS) | tool_calls.unread(metadata, FORM_METADATA),
    )


def question(field: Json) -> Question:
    # A bound can also be the text "Infinity", which means that there is no bound.
    bounds = {ours: field[theirs] for theirs, ours in BOUNDS.items() if isinstance(field.get(theirs), int | float)}
    return Question(
        text=field.get("description") or field.get("title") or field["key"],
        custom=field.get("custom") or not field.get("options"),
        extra=tool_calls.unread(field, {"description", "custom", *SAME_IN_QUESTION, *BOUNDS}),
        **{name: field[name] for name in SAME_IN_QUESTION & field.keys()},
        **bounds,
    )
