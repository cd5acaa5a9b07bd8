from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, Field

from inbox.items.choices import Action, Kind, State


class ItemStatus(Protocol):
    """The columns of `InboxItem` that `open_actions` reads. This package cannot import the model."""

    @property
    def ready(self) -> bool: ...

    @property
    def awaits_answer(self) -> bool: ...


class Content(BaseModel):
    """Everything that an item's card shows. It is copied from the transcript, so it survives pruning."""

    kind: ClassVar[Kind]
    # Follows the session's name in a notification.
    notification_text: ClassVar[str]
    # The action that declines the item. It is offered even when the card cannot be drawn.
    decline_action: ClassVar[Action]
    summary_is_code: ClassVar[bool] = False

    def open_actions(self, item: ItemStatus) -> list[Action]:
        raise NotImplementedError

    def as_detail(self) -> dict[str, Any]:
        """The JSON for `InboxItem.detail`, which the API also returns. Fields that were never set are left out."""
        return self.model_dump(include=self.model_fields_set, by_alias=True)


class Request(Content):
    """An item that blocks its session. The decision is sent to the session's source."""

    # The state to infer for the request when its tool call completes.
    outcome_if_call_completes: ClassVar[State]

    message: str = Field(default="", description="Why the source asks.")
    extra: dict[str, Any] = Field(default={}, description="Fields of the request that Sessionsite does not know.")
    words: str = Field(default="", description="What the agent said in the step that asks.")
    answer_where: str = Field(default="", description="If it cannot be answered here, a sentence that says where.")

    @property
    def is_partial(self) -> bool:
        """Whether this request was stored by version 0.1.0, which kept only some of its fields."""
        return "extra" not in self.model_fields_set


class UnseenRequest(Content):
    """A request that was settled before we saw it. It is never listed, and only keeps old snapshots from adding it."""

    kind = Kind.UNSEEN_REQUEST
