from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.db.models import QuerySet
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from inbox import limits
from inbox.calls import Change
from inbox.events import EntryKind, Status
from inbox.items import State as ItemState
from inbox.lib.checkouts import branch_name

T = TypeVar("T")
SessionState = Literal["working", "waiting", "retrying", "idle", "failed", "stopped", "unknown"]


class FromAttributes(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    @field_validator(
        "parent_id", "child_id", "decided_by", "decided_at", "cause_id", "sender_id", "moved_from", check_fields=False
    )
    @classmethod
    def blank_is_null(cls, value: Any) -> Any:
        return value or None


class Error(BaseModel):
    detail: str


def responses(body: Any, *errors: int) -> dict[int, Any]:
    """An endpoint's schema for each status. `errors` adds to the statuses that every endpoint can return."""
    return {200: body} | dict.fromkeys((400, 401, 403, 413, 422, 429, 503, *errors), Error)


class Paging(BaseModel):
    limit: int = Field(default=100, ge=0, le=limits.LIST_ITEMS)
    offset: int = Field(default=0, ge=0, le=2**31)

    def page_of(self, rows: QuerySet, count: int | None = None) -> dict[str, Any]:
        items = list(rows[self.offset : self.offset + self.limit])
        return {"items": items, "count": rows.count() if count is None else count}


class Listing(FromAttributes, Generic[T]):
    items: Sequence[T]
    count: int = Field(description="The total number of items, on all pages.")


class Tokens(FromAttributes):
    input: int = Field(description="Neither read from a cache nor written to one.")
    output: int = Field(description="Reasoning included.")
    cache_read: int
    cache_write: int


class Session(FromAttributes):
    id: str
    title: str
    parent_id: str | None
    root_id: str
    source: str = Field(description="The agent program that runs it, or `push` for an HTTP agent.")
    project: str
    directory: str
    checkout: str = Field(description="The top folder of its worktree. Empty if its source has not said.")
    branch: Annotated[str, AfterValidator(branch_name)] = Field(
        description="As of its latest run. Empty if unknown, on a detached head, and outside a repository."
    )
    agent: str
    model: str
    state: SessionState
    tree_state: SessionState = Field(description="Covers the session and its descendants.")
    detail: str = Field(description="Why the session failed or is retrying.")
    cost: float = Field(description="In dollars, as its source reported it.")
    tree_cost: float
    estimated_cost: float | None = Field(description="For the tokens with no reported cost. Null if none has a price.")
    tree_estimated_cost: float | None
    unpriced_tokens: int = Field(description="How many tokens have neither a reported cost nor a price.")
    tokens: Tokens = Field(description="Its own, without what a fork copied.")
    context_tokens: int | None = Field(description="The tokens of its latest reply, prompt included.")
    context_limit: int | None
    archived: bool
    last_words: str
    created_at: int = Field(description="Milliseconds since 1970, as all times are.")
    updated_at: int


class Entry(FromAttributes):
    key: str
    kind: EntryKind
    status: Status
    name: str = Field(description="A call's tool, or a step's model.")
    text: str = Field(description="For a call, its output.")
    cut: bool = Field(description="Whether `text` is only the start and the end.")
    undone: bool = Field(description="Whether the entry was undone in its source.")
    at: int


class ToolCall(FromAttributes):
    key: str
    name: str
    status: Status
    input: dict[str, Any]
    command: str | None = Field(description="The whole shell command, if it runs one.")
    output: str
    cut: bool = Field(description="Whether `output` is only the start and the end.")
    child_id: str | None
    undone: bool
    at: int


class Item(FromAttributes):
    id: str
    kind: str
    state: ItemState
    session_id: str
    summary: str
    detail: dict[str, Any] = Field(description="Everything that the item's card shows.")
    actions: list[str] = Field(description="The actions that are available now.")
    created_at: int
    decided_by: str | None
    decided_at: int | None
    reason: str
    cause_id: str | None = Field(description="The item whose decision also settles this one.")


class Message(FromAttributes):
    id: str
    session_id: str
    kind: str
    sender_id: str | None = Field(description="The session that sent it.")
    author: str = Field(description="The person who wrote or edited it.")
    text: str
    agent: str = Field(description="The agent that was chosen with it, if any.")
    model: str
    state: Literal["held", "queued", "delivered", "seen", "declined", "cancelled", "failed"]
    reason: str


class NewMessage(BaseModel):
    text: str
    agent: str | None = Field(default=None, description="The session changes to it when the message is delivered.")
    model: str | None = Field(default=None, description="Likewise, as provider/model.")


class Decision(BaseModel):
    action: str
    text: str | None = None
    answers: list[list[str]] | None = Field(default=None, description="One list for each question.")
    also: list[str] = Field(default=[], description="The ids of identical requests in its tree.")


class NewSession(BaseModel):
    project: str = Field(description="Any folder on the server's machine, such as a worktree.")
    text: str
    agent: str = ""
    model: str = Field(default="", description="As provider/model.")
    server: int | None = Field(default=None, description="Needed only if several servers could have the folder.")


class NewBudget(BaseModel):
    amount: float | str | None = Field(description="In dollars; null for none.")
    count_estimates: bool | None = Field(default=None, description="Default: as it was, and true for a new budget.")


class Budget(BaseModel):
    amount: float | None = Field(description="In dollars; null for none.")
    count_estimates: bool | None
    blind_spots: list[str] = Field(description="Sentences on what the budget cannot see of the tree's spending.")


class Hit(FromAttributes):
    session: Session
    text: str = Field(description="The prompt, text or command that matched; empty for a title.")


class Hits(FromAttributes):
    items: list[Hit]
    more: bool
    unloaded: int = Field(description="How many sessions' transcripts are not loaded, and so were not searched.")


class ChangedFile(FromAttributes):
    path: str = Field(description="Relative to the checkout; absolute if the file is outside it.")
    change: Change
    moved_from: str | None
    additions: int = Field(description="Summed over the tree's edits to the file.")
    deletions: int
    is_counted: bool = Field(description="False if the counts leave out an edit whose diff is unknown.")
    is_binary: bool
    session_ids: list[str] = Field(description="The sessions whose own calls changed it.")
    collides_with: list[str] = Field(description="The roots of the other running trees that have changed it.")


class Search(BaseModel):
    q: str = ""
    project: str = ""
    state: SessionState | Literal["archived", ""] = ""
    page: int = Field(default=1, ge=1, le=100)
