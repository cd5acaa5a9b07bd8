"""What a source can tell us. Streams and snapshots give the same events, and a repeat changes nothing."""

import json
import math
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inbox import limits
from inbox.calls import CallDescription
from inbox.lib import nesting

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,119}$")]
Key = Annotated[str, Field(min_length=1, max_length=400)]
Time = Annotated[int, Field(ge=0, le=10**14, description="Milliseconds since 1970.")]
Dollars = Annotated[float, Field(ge=0, le=10**9)]
TokenCount = Annotated[int, Field(ge=0, le=10**12)]
LONGEST_PATH = 1000
Path = Annotated[str, Field(max_length=LONGEST_PATH)]
Run = Literal["working", "retrying", "idle", "failed", "stopped"]
Status = Literal["running", "completed", "failed", "interrupted"]
EntryKind = Literal["prompt", "note", "text", "thought", "call", "step", "error"]


class Event(BaseModel):
    model_config = ConfigDict(extra="forbid")

    session: Id


class Tokens(BaseModel):
    """No token is in two of these counts."""

    model_config = ConfigDict(extra="forbid")

    input: TokenCount = Field(default=0, description="Neither read from a cache nor written to one.")
    output: TokenCount = Field(default=0, description="Reasoning included.")
    cache_read: TokenCount = 0
    cache_write: TokenCount = 0


class SessionSeen(Event):
    """A session exists. Whatever is left out stays as it was."""

    type: Literal["session"] = "session"
    parent: Id | None = None
    title: str | None = None
    project: Path | None = None
    directory: Path | None = None
    checkout: Path | None = Field(default=None, description="The top folder of the git worktree that it works in.")
    branch: str | None = Field(default=None, description="That worktree's branch.")
    agent: str | None = None
    model: str | None = None
    archived: bool | None = None
    cost: Dollars | None = Field(default=None, description="All that the session itself has spent so far.")
    tokens: Tokens | None = Field(default=None, description="All that the session itself has used so far.")
    context_limit: int | None = Field(default=None, gt=0, le=10**12, description="The tokens that its model can hold.")
    undone_from: str | None = Field(
        default=None, max_length=400, description="The key of the first entry that is undone; empty if none is."
    )
    undo_keeps_files: bool | None = Field(
        default=None, description="Whether that undo left the files as they were. Default: it put them back."
    )
    created_at: Time | None = None
    updated_at: Time | None = None


class StateSeen(Event):
    type: Literal["state"] = "state"
    state: Run
    detail: str = Field(default="", description="Why it failed, or why it retries.")
    retry_at: Time | None = None
    at: Time | None = None


class SessionDeleted(Event):
    type: Literal["deleted"] = "deleted"


class EntrySeen(Event):
    """One item of a transcript, as far as it has got. `text` is the whole text so far, not a delta."""

    type: Literal["entry"] = "entry"
    key: Key = Field(description="Names the entry within its session.")
    kind: EntryKind
    status: Status = "completed"
    name: str = Field(default="", description="A call's tool, or a step's model.")
    text: str = Field(default="", description="For a call, its output.")
    input: dict[str, Any] | None = None
    description: CallDescription | None = Field(
        default=None, description="What a call does. Default: read from `input` and `diff`."
    )
    diff: str = ""
    exit: int = Field(default=0, description="A command's exit status. Its call completes, whatever that is.")
    child: Id | None = None
    cost: Dollars = 0
    tokens: Tokens | None = Field(default=None, description="For a step, those of its reply.")
    at: Time | None = None
    place: int = Field(default=0, ge=0, description="Orders entries that share a millisecond.")
    started_at: Time | None = Field(default=None, description="When a call began to run, if that was after `at`.")
    ended_at: Time | None = None
    after: Key | None = Field(
        default=None, description="For a step, the last prompt or note that it read. Default: all."
    )


class ChildBound(Event):
    """This running call handed work to this child."""

    type: Literal["binding"] = "binding"
    call: Key
    child: Id


class Option(BaseModel):
    label: str
    value: str | None = None
    description: str = ""


class Condition(BaseModel):
    key: str
    op: Literal["eq", "neq"]
    value: str | bool | int | float


class Question(BaseModel):
    text: str
    title: str = ""
    key: str = ""
    type: Literal["string", "multiselect", "number", "integer", "boolean", "external"] = "string"
    options: list[Option] = []
    custom: bool = Field(default=True, description="Whether an answer outside the options is allowed.")
    required: bool = False
    hidden: bool = False
    default: str | bool | int | float | list[str] | None = None
    when: list[Condition] = []
    url: str = ""
    placeholder: str = ""
    format: str = Field(default="", description="Such as email or date. It is shown, and not checked.")
    pattern: str = Field(default="", description="A regular expression. It is shown, and not checked.")
    minimum: int | float | None = None
    maximum: int | float | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_items: int | None = None
    max_items: int | None = None
    extra: dict[str, Any] = Field(default={}, description="Anything else, which is shown as it is.")


class RequestSeen(Event):
    """The session waits on a person."""

    type: Literal["request"] = "request"
    id: Id
    kind: Literal["permission", "question"]
    call: Key | None = Field(default=None, description="The key of the call that waits.")
    action: str = ""
    resources: list[str] = []
    always: list[str] = Field(default=[], description="The patterns that Always would save.")
    input: dict[str, Any] | None = Field(default=None, description="Its arguments, beside those of its call.")
    description: CallDescription | None = Field(default=None, description="Default: read from `input` and `diff`.")
    directory: Path = Field(default="", description="Where its call runs. Default: the session's directory.")
    answer_where: str = Field(default="", description="If you can take no reply to it, say where to answer instead.")
    title: str = Field(default="", description="For questions, their heading.")
    message: str = Field(default="", description="Why you ask.")
    extra: dict[str, Any] = Field(default={}, description="Anything else, which is shown as it is.")
    diff: str = ""
    questions: list[Question] = []
    at: Time | None = None


class RequestSettled(Event):
    type: Literal["settled"] = "settled"
    id: Id
    state: Literal["allowed", "denied", "answered", "dismissed", "expired"]
    answers: list[list[str]] | None = None


class RequestUpdated(Event):
    """More has become known of a request that waits. Whatever is empty stays as it was."""

    type: Literal["request_updated"] = "request_updated"
    id: Id
    call: str = ""
    answer_where: str = ""


class ObstacleSeen(Event):
    """Why this one session cannot be written to or stopped just now, though its source can do both."""

    type: Literal["obstacle"] = "obstacle"
    # Empty once it can be.
    reason: str


class MessageArrived(Event):
    """A transcript holds a text that may be one of our messages, from a source that keeps no id of ours."""

    type: Literal["arrived"] = "arrived"
    entry: EntrySeen


class Prompted(Event):
    """Someone, a person or a delegating parent, sent a prompt. It comes before the run that it starts."""

    type: Literal["prompted"] = "prompted"
    key: Key
    text: str
    at: Time


class TranscriptOutdated(Event):
    """The server holds, or may hold, more of this transcript than we do."""

    type: Literal["needs_transcript"] = "needs_transcript"
    updated_at: Time | None = None


class Progressed(Event):
    """The session is at work in a way that changes no entry: its model thinks, or its command prints."""

    type: Literal["progressed"] = "progressed"


class EntriesRemoved(Event):
    """The source no longer has this entry, nor those whose keys begin with its key and a slash."""

    type: Literal["removed"] = "removed"
    key: Key | None = Field(default=None, description="Default: all that are undone.")


class Listed(BaseModel):
    """A snapshot's last event: no other request is pending on this server."""

    type: Literal["listed"] = "listed"
    requests: set[str]


# What an agent may post. The other events come only from the servers that we follow.
Reported = SessionSeen | StateSeen | SessionDeleted | EntrySeen | ChildBound | RequestSeen | RequestSettled
AnyEvent = (
    Reported
    | RequestUpdated
    | ObstacleSeen
    | MessageArrived
    | Prompted
    | TranscriptOutdated
    | Progressed
    | EntriesRemoved
    | Listed
)

# An event with the `clock.stamp()` from when we received it. In a snapshot, from before we requested it.
StampedEvent = tuple[int, AnyEvent]

ESCAPED_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def loads(text: str) -> Any:
    """Parses JSON, and replaces what a database refuses: NUL, half of a surrogate pair, NaN and infinity.

    What is nested too deeply to be handled becomes a string.
    """
    value = _decode(nesting.flatten(text, limits.JSON_DEPTH))
    return storable(value) if ESCAPED_UNSTORABLE.search(text) else value


def finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


_decode = json.JSONDecoder(parse_constant=finite, parse_float=finite).decode


def storable(value: Any) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub(lambda match: "\u2400" if match[0] == "\0" else "\ufffd", value)
    if isinstance(value, list):
        return [storable(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return value
