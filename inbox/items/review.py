"""Items for what one agent sends another through our tools."""

from typing import ClassVar

from pydantic import Field

from inbox.items.choices import Action, Kind
from inbox.items.content import Content, ItemStatus
from inbox.limits import AGENT_TEXT, SPAWN_PROMPT


class Review(Content):
    """The item for a `Message` that is held until a person allows it."""

    notification_text = "waits for your review"
    decline_action = Action.DENY
    # The agent tool that sends the message. Always changes this tool's policy.
    tool: ClassVar[str]
    # The word for the message in notes to its sender.
    noun: ClassVar[str]
    text_limit: ClassVar[int] = AGENT_TEXT

    text: str = Field(description="The agent's original wording.")
    message_id: str
    target_id: str
    target_title: str
    approved_by: str = ""
    edited: str = Field(default="", description="The person's wording, which was sent in place of `text`.")

    def open_actions(self, item: ItemStatus) -> list[Action]:
        return [Action.ALLOW, Action.ALWAYS, Action.DENY]

    @property
    def summary(self) -> str:
        return self.edited or self.text


class Ask(Review):
    """A question. Once allowed, it stays pending until its target or a person answers it."""

    kind = Kind.ASK
    tool = "ask"
    noun = "question"

    held: str = Field(default="", description="Why the allowed question has not been delivered yet.")

    def open_actions(self, item: ItemStatus) -> list[Action]:
        if item.awaits_answer:
            return [Action.ANSWER, Action.DISMISS]
        return [Action.ALLOW, Action.ALWAYS, Action.ANSWER, Action.DENY]


class Send(Review):
    """A message that expects no answer."""

    kind = Kind.MESSAGE
    tool = "send"
    noun = "message"


class Spawn(Review):
    """A request to start a child session. `text` is the child's prompt."""

    kind = Kind.SPAWN
    tool = "spawn"
    noun = "request to spawn"
    text_limit = SPAWN_PROMPT

    title: str

    @property
    def summary(self) -> str:
        return f"{self.title}: {super().summary}"
