"""OpenCode 1's sessions, messages and requests, as events."""

import re
from collections.abc import Iterator
from typing import Any

from inbox.events import AnyEvent, EntrySeen, Prompted, Question, RequestSeen, SessionSeen, StateSeen, Status
from inbox.sources.opencode import tool_calls, usage
from inbox.sources.opencode.base import Json, attachment, checked_path, exit_status, mapping, project_of

SUBAGENT_SUFFIX = re.compile(r" \(@\S+ subagent\)$")
ABORTED = "MessageAbortedError"
COMMAND_ABORTED = "User aborted the command"
CHILD_ABORTED = "Task cancelled"
PERMISSION_FIELDS = {"id", "sessionID", "tool", "permission", "patterns", "always", "metadata"}
FORM_FIELDS = {"id", "sessionID", "tool", "questions"}
QUESTION_FIELDS = {"question", "header", "multiple", "options", "custom"}


def session(info: Json, projects: dict[str, str]) -> SessionSeen:
    directory = info["directory"]
    time = info["time"]
    model = info.get("model")
    worktree = mapping(info.get("project")).get("worktree") or projects.get(info["projectID"])
    # Every folder outside git shares the project "global", but has nothing to do with the others.
    project = directory if info["projectID"] == "global" else worktree or project_of(directory, info.get("path", ""))
    if worktree:
        projects[info["projectID"]] = checked_path(worktree)
    return SessionSeen(
        session=info["id"],
        parent=info.get("parentID"),
        title=SUBAGENT_SUFFIX.sub("", info["title"]) if info.get("parentID") else info["title"],
        project=project,
        directory=directory,
        checkout=project_of(directory, info.get("path", "")),
        agent=info.get("agent"),
        model=f"{model['providerID']}/{model['id']}" if model else None,
        archived=bool(time.get("archived")),
        cost=info.get("cost"),
        tokens=usage.tokens(info),
        undone_from=undone_from(mapping(info.get("revert"))),
        undo_keeps_files=not mapping(info.get("revert")).get("snapshot"),
        created_at=time["created"],
        updated_at=time["updated"],
    )


def undone_from(revert: Json) -> str:
    return "/".join(revert[name] for name in ("messageID", "partID") if revert.get(name))


def running(session_id: str, status: Json) -> StateSeen:
    if status["type"] == "retry":
        return StateSeen(
            session=session_id, state="retrying", detail=status.get("message", ""), retry_at=status.get("next")
        )
    return StateSeen(session=session_id, state="working")


def error_text(error: Json) -> str:
    return mapping(error.get("data")).get("message") or error["name"]


def ending(session_id: str, last: Json | None) -> StateSeen:
    """OpenCode 1 keeps no outcome, so we read it from the last message of a session that does not run."""
    if last is None or last["role"] != "assistant":
        return StateSeen(session=session_id, state="idle")
    error = last.get("error")
    at = last["time"].get("completed") or last["time"]["created"]
    if error and error["name"] != ABORTED:
        return StateSeen(session=session_id, state="failed", detail=error_text(error), at=at)
    return StateSeen(session=session_id, state="idle" if is_final(last) and not error else "stopped", at=at)


def with_finish(info: Json, first_part: str) -> Json:
    """Marks a person's `!command` as finished. It is a step whose first part is a call, and it has no `finish`."""
    typed_by_person = first_part == "tool" and "completed" in info["time"]
    return {"finish": "stop"} | info if typed_by_person else info


def is_final(info: Json) -> bool:
    return bool(info.get("error")) or info.get("finish") not in (None, "tool-calls", "unknown")


def step(info: Json, unfinished: Status = "running") -> Iterator[EntrySeen]:
    session_id = info["sessionID"]
    key = info["id"]
    error = info.get("error")
    ended = info["time"].get("completed")
    failure: Status = "interrupted" if error and error["name"] == ABORTED else "failed"
    yield EntrySeen(
        session=session_id,
        key=key,
        kind="step",
        status=failure if error else "completed" if ended else unfinished,
        name=f"{info['providerID']}/{info['modelID']}",
        cost=info.get("cost") or 0,
        tokens=usage.tokens(info),
        at=info["time"]["created"],
        place=1,
        ended_at=ended,
        after=info.get("parentID"),
    )
    if error and failure == "failed":
        at = ended or info["time"]["created"]
        yield EntrySeen(session=session_id, key=f"{key}/error", kind="error", text=error_text(error), at=at, place=999)


def prompt(part: Json, first: bool, at: int, prompted_at: int) -> Iterator[AnyEvent]:
    """A message's first text takes the message's id as its key, so that we recognize the messages that we delivered."""
    session_id = part["sessionID"]
    key = part["messageID"] if first else f"{part['messageID']}/{part['id']}"
    if not part.get("synthetic"):
        yield Prompted(session=session_id, key=key, text=part["text"], at=prompted_at)
    yield EntrySeen(
        session=session_id, key=key, kind="note" if part.get("synthetic") else "prompt", text=part["text"], at=at
    )


def file(part: Json, at: int) -> EntrySeen:
    return attachment(part["sessionID"], f"{part['messageID']}/{part['id']}", part.get("filename") or part["mime"], at)


def output(part: Json, at: int, place: int, unfinished: Status = "running") -> Iterator[EntrySeen]:
    """A part of an assistant's message."""
    common: Json = {"session": part["sessionID"], "at": at, "place": place}
    if part["type"] in ("text", "reasoning"):
        kind: Any = "text" if part["type"] == "text" else "thought"
        ended = mapping(part.get("time")).get("end")
        status = "completed" if ended or "time" not in part else unfinished
        key = f"{part['messageID']}/{part['id']}"
        yield EntrySeen(key=key, kind=kind, status=status, text=part["text"], ended_at=ended, **common)
    elif part["type"] == "tool":
        state = part["state"]
        metadata = mapping(state.get("metadata"))
        child = metadata.get("sessionId")
        arguments = None if state["status"] == "pending" else without_caller(state["input"])
        interrupted = metadata.get("interrupted") or state.get("error") == CHILD_ABORTED
        failure: Status = "interrupted" if interrupted else "failed"
        statuses: dict[str, Status] = {"completed": completion(state), "error": failure}
        yield EntrySeen(
            key=f"{part['messageID']}/{part['callID']}",
            kind="call",
            status=statuses.get(state["status"], unfinished),
            name=part["tool"],
            input=arguments,
            description=None if arguments is None else tool_calls.describe(part["tool"], arguments, metadata),
            text=state.get("output") or state.get("error") or "",
            exit=exit_status(metadata),
            child=child if isinstance(child, str) and child.startswith("ses") else None,
            started_at=mapping(state.get("time")).get("start"),
            ended_at=mapping(state.get("time")).get("end"),
            **common,
        )


def completion(state: Json) -> Status:
    """An aborted or timed-out command is reported as completed, with no exit status and a note on its output."""
    metadata = mapping(state.get("metadata"))
    if "exit" not in metadata or metadata["exit"] is not None:
        return "completed"
    return "interrupted" if COMMAND_ABORTED in str(state.get("output"))[-300:] else "failed"


def within_step(entry: EntrySeen, step: Json | None) -> EntrySeen:
    """The text of a compaction is OpenCode's summary, and not the agent's own words."""
    if entry.kind != "text" or not step or step.get("summary") is not True:
        return entry
    return entry.model_copy(update={"kind": "note", "text": f"Compacted to this summary:\n{entry.text}"})


def without_caller(input: Json) -> Json:
    """Our plugin adds this argument to each call of an agent tool."""
    return {name: value for name, value in input.items() if name != "_caller"}


def message(body: Json, newest: bool) -> Iterator[AnyEvent]:
    """Only the newest step can still run; a crash leaves older ones marked as running for good."""
    info = body["info"]
    at = info["time"]["created"]
    if info["role"] == "user":
        texts = [part for part in body["parts"] if part["type"] == "text"]
        for part in texts:
            yield from prompt(part, part is texts[0], at, at)
        yield from (file(part, at) for part in body["parts"] if part["type"] == "file")
        return
    unfinished: Status = "running" if newest and "completed" not in info["time"] else "interrupted"
    yield from step(info, unfinished)
    for place, part in enumerate(body["parts"], 2):
        at = max(at, mapping(mapping(part.get("state", part)).get("time")).get("start", 0))
        yield from (within_step(entry, info) for entry in output(part, at, place, unfinished))


def call_key(tool: Any) -> str | None:
    return f"{tool['messageID']}/{tool['callID']}" if tool else None


def permission(request: Json) -> Iterator[RequestSeen]:
    yield RequestSeen(
        session=request["sessionID"],
        id=request["id"],
        kind="permission",
        call=call_key(request.get("tool")),
        action=request["permission"],
        resources=request["patterns"],
        always=request.get("always") or [],
        extra=tool_calls.unread(request, PERMISSION_FIELDS),
        **tool_calls.permission_fields(request["permission"], mapping(request.get("metadata"))),
    )


def form(request: Json) -> Iterator[RequestSeen]:
    yield RequestSeen(
        session=request["sessionID"],
        id=request["id"],
        kind="question",
        call=call_key(request.get("tool")),
        questions=[question(field) for field in request["questions"]],
        extra=tool_calls.unread(request, FORM_FIELDS),
    )


def question(field: Json) -> Question:
    return Question(
        text=field["question"],
        title=field.get("header", ""),
        type="multiselect" if field.get("multiple") else "string",
        options=field.get("options", []),
        custom=field.get("custom", True),
        extra=tool_calls.unread(field, QUESTION_FIELDS),
    )
