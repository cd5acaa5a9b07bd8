from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, Field

from inbox.items.choices import Action, Kind, State


class Progress(Protocol):
    """The columns of an item that, with its content, say which actions are open."""

    @property
    def ready(self) -> bool: ...

    @property
    def awaits_answer(self) -> bool: ...


class Content(BaseModel):
    """All that an item's card shows. It is a copy, so the item's record outlives the transcript."""

    kind: ClassVar[Kind]
    # Follows the session's name in a notification.
    notification_text: ClassVar[str]
    # What a person can still do when the card cannot be shown.
    refusal: ClassVar[Action]
    summary_is_code: ClassVar[bool] = False

    def open_actions(self, item: Progress) -> list[Action]:
        raise NotImplementedError

    def as_detail(self) -> dict[str, Any]:
        """What is stored, and what the API gives as `detail`. A field that was never set has no key."""
        return self.model_dump(include=self.model_fields_set, by_alias=True)


class Request(Content):
    """A session is blocked on it, and the decision is sent to the session's source."""

    # If the call that waited completes, this is how the request must have been settled.
    outcome_if_call_completes: ClassVar[State]

    message: str = Field(default="", description="Why the source asks.")
    extra: dict[str, Any] = Field(default={}, description="Fields of the request that Sessionsite does not know.")
    words: str = Field(default="", description="What the agent said in the step that asks.")

    @property
    def is_partial(self) -> bool:
        """Whether version 0.1.0 stored it, which kept only part of a request."""
        return "extra" not in self.model_fields_set


class UnseenRequest(Content):
    """A request that was settled before we saw it. No page lists it: its row stops an older snapshot reopening it."""

    kind = Kind.UNSEEN_REQUEST
