from django.db import models
from pydantic import ConfigDict, Field

from inbox.items.choices import Action, Kind
from inbox.items.content import Content, ItemStatus


class Subject(models.TextChoices):
    BUDGET = "budget", "A tree has spent its budget"
    STALLED = "stalled", "A session makes no progress"
    REPEATED_FAILURE = "repeating", "One call fails again and again"
    INVENTED_ID = "invented-id", "An agent keeps passing a session id that does not exist"
    MESSAGE_LIMIT = "talk", "A tree's agents have sent each other too many messages"


class Alert(Content):
    """Sessionsite itself has noticed something wrong with a session."""

    model_config = ConfigDict(populate_by_name=True)

    kind = Kind.ALERT
    notification_text = "needs a look"
    decline_action = Action.DISMISS

    about: Subject
    # Stored items and the API use the key "cures".
    remedies: list[Action] = Field(default=[], validation_alias="cures", serialization_alias="cures")

    def open_actions(self, item: ItemStatus) -> list[Action]:
        return [*self.remedies, Action.DISMISS]
