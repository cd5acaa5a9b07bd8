from typing import Any

from pydantic import Field, model_validator

from inbox.calls import CallDescription
from inbox.items.choices import Action, Kind, State
from inbox.items.content import Progress, Request
from inbox.lib import summaries
from inbox.sources.arguments import guess_description


class Permission(Request):
    """An agent asks to be allowed a tool call."""

    kind = Kind.PERMISSION
    notification_text = "needs approval"
    refusal = Action.DENY
    summary_is_code = True
    outcome_if_call_completes = State.ALLOWED

    action: str = Field(default="", description="What the source asks to be allowed.")
    resources: list[str] = []
    always: list[str] = Field(default=[], description="The patterns that Always would save.")
    tool: str = ""
    input: dict[str, Any] = Field(default={}, description="The whole input of the call that waits.")
    request_input: dict[str, Any] = Field(default={}, description="What the request adds to the call's input.")
    description: CallDescription = CallDescription()
    diff: str = ""
    is_inner_call: bool = Field(default=False, description="Whether it is for one call that a script makes.")
    is_edit: bool = Field(default=False, description="Whether the request itself is for changing files.")
    inside: bool = Field(default=False, description="Whether a grant for edits in its directory would cover it.")

    @model_validator(mode="after")
    def describe_by_default(self) -> "Permission":
        if "description" not in self.model_fields_set:
            self.description = guess_description(self.input, self.diff)
        return self

    def open_actions(self, item: Progress) -> list[Action]:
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
        # A partial one must stay recognisable, so that it is read again from its source.
        return super().as_detail() if self.is_partial else self.model_dump()

    @property
    def summary(self) -> str:
        """A command stands whole and alone. Anything else follows the name of what is asked for."""
        if self.description.command:
            return self.description.command
        name = self.action if self.is_inner_call else self.tool
        subject = self.description.files_summary or self.description.summary
        return f"{name} {subject or summaries.line(', '.join(self.resources))}".strip()

    @property
    def unshown_resources(self) -> list[str]:
        """Those that say more than the call itself does."""
        if self.description.command and self.action == self.tool:
            return []  # the parts of the command
        paths = [path for file in self.description.files for path in (file.path, file.moved_from) if path]
        shown = {"*", *paths, *(value for value in self.input.values() if isinstance(value, str))}
        return [resource for resource in self.resources if resource not in shown]

    def identity(self) -> dict[str, Any]:
        """Two requests are the same only if all of this is."""
        return self.model_dump(exclude={"words", "inside", "is_inner_call"})
