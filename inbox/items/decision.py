from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inbox.items.choices import Action


class Decision(BaseModel):
    model_config = ConfigDict(frozen=True)

    action: Action
    by: str = Field(default="", description="Empty when an agent answered another agent's ask.")
    text: str = Field(default="", description="What the person typed: a reason, a new wording or a new budget.")
    answers: list[list[str]] = Field(default=[], description="One list for each question.")
    along_with: str = Field(default="", description="The id of the identical request on whose card the person decided.")
    by_grant: bool = Field(default=False, description="Whether a grant made this decision automatically.")
    grant_id: int | None = Field(default=None, description="The grant that this decision created.")

    @model_validator(mode="before")
    @classmethod
    def convert_old_format(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Version 0.1.0 stored `along_with` and `by_grant` under one key."""
        if "with" not in stored:
            return stored
        if stored["with"] == "grant":
            return stored | {"by_grant": True}
        return stored | {"along_with": stored["with"]}

    @property
    def is_indirect(self) -> bool:
        """Whether the decision came from a grant or from another item's card."""
        return self.by_grant or bool(self.along_with)

    @property
    def answer_text(self) -> str:
        return "; ".join(", ".join(values) or "(blank)" for values in self.answers)

    def side_effect_text(self, always_patterns: list[str] | None) -> str:
        """What the decision did besides settling its item, as a phrase for the history."""
        match self.action:
            case Action.ALWAYS:
                return f"always for {', '.join(always_patterns)}" if always_patterns else "always in this project"
            case Action.ALLOW_CALL:
                return "with an hour's grant for this exact call"
            case Action.ALLOW_EDITS:
                return "with an hour's grant for edits in its directory"
            case Action.DENY_AND_STOP:
                return "ending its run"
        return ""
