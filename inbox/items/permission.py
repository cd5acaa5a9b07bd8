from typing import Any

from pydantic import Field, model_validator

from inbox.calls import CallDescription
from inbox.items.choices import Action, Kind, State
from inbox.items.content import ItemStatus, Request
from inbox.lib import summaries
from inbox.sources.arguments import guess_description


class Permission(Request):
    """An agent asks to be allowed a tool call."""

    kind = Kind.PERMISSION
    notification_text = "needs approval"
    decline_action = Action.DENY
    summary_is_code = True
    outcome_if_call_completes = State.ALLOWED

    action: str = Field(default="", description="The source's name for the permission.")
    resources: list[str] = []
    always: list[str] = Field(default=[], description="The patterns that Always would save.")
    tool: str = ""
    directory: str = Field(default="", description="Where the call runs, if not in its session's directory.")
    input: dict[str, Any] = Field(default={}, description="The whole input of the call that waits.")
    request_input: dict[str, Any] = Field(default={}, description="What the request adds to the call's input.")
    description: CallDescription = CallDescription()
    diff: str = ""
    is_inner_call: bool = Field(default=False, description="Whether the request is for one call that a script makes.")
    is_edit: bool = Field(default=False, description="Whether the request itself is for changing files.")
    inside: bool = Field(default=False, description="Whether a grant for edits in the directory covers the request.")

    @model_validator(mode="after")
    def guess_missing_description(self) -> "Permission":
        if "description" not in self.model_fields_set:
            self.description = guess_description(self.input, self.diff)
        return self

    def open_actions(self, item: ItemStatus) -> list[Action]:
        offered = {
            Action.ALLOW: item.ready,
            Action.ALWAYS: item.ready and self.always,
            Action.ALLOW_CALL: item.ready,
            Action.ALLOW_EDITS: item.ready and self.inside,
            Action.DENY: True,
            Action.DENY_AND_STOP: True,
        }
        return [action for action, is_open in offered.items() if is_open]

    def as_detail(self) -> dict[str, Any]:
        # Dumping every field would make `is_partial` false, and the request would never be fetched again.
        return super().as_detail() if self.is_partial else self.model_dump()

    @property
    def summary(self) -> str:
        """The whole command if there is one. Otherwise, the tool's name and then its files or arguments."""
        if self.description.command:
            return self.description.command
        if self.description.plan:
            return f"Plan: {self.description.summary or summaries.line(self.description.plan)}"
        name = self.action if self.is_inner_call else self.tool
        subject = self.description.files_summary or self.description.summary
        return f"{name} {subject or summaries.line(', '.join(self.resources))}".strip()

    @property
    def unshown_resources(self) -> list[str]:
        """The resources that the card does not already show as part of the call."""
        if self.description.command and self.action == self.tool:
            return []  # the resources are only parts of the command
        paths = [path for file in self.description.files for path in (file.path, file.moved_from) if path]
        shown = {"*", *paths, *(value for value in self.input.values() if isinstance(value, str))}
        return [resource for resource in self.resources if resource not in shown]

    def identity(self) -> dict[str, Any]:
        """The fields that must be equal for two requests to count as identical."""
        return self.model_dump(exclude={"words", "inside", "is_inner_call", "answer_where"})
