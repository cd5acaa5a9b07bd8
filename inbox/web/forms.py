"""What the pages send: their forms and their query strings.

A form only reads and converts. Rules that the API shares, such as what a budget may be, belong to the action.
"""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from inbox import limits
from inbox.models.policy import GOVERNED
from inbox.refusals import Refusal
from inbox.web.form_fields import KeywordField, NumberField, ServerIdField, TextField, TextListField
from inbox.web.live.page import FINISHED_TREES

LAST_SEARCH_PAGE = 100


class Form(forms.Form):
    @classmethod
    def read(cls, data: QueryDict, **arguments: Any) -> dict[str, Any]:
        """Returns the cleaned data, or raises the first error as a Refusal."""
        form = cls(data, **arguments)
        for errors in form.errors.values():
            raise Refusal(str(errors[0]))
        return form.cleaned_data


class SignInForm(Form):
    name = TextField()
    password = TextField()
    next = TextField()


class DecisionForm(Form):
    """A card. Cleaning leaves the text that goes with the action in `text`, and adds `answers`."""

    # A card under review has a box for each thing that can be typed.
    TEXT_BOXES = {"allow": "wording", "always": "wording", "answer": "answer"}

    action = TextField()
    text = TextField()
    wording = TextField()
    answer = TextField()
    # The option that was pressed, on a card whose only question is answered by one press.
    pick = TextField()
    # The ids of the identical requests that the card stands for.
    also = TextListField()

    def __init__(self, data: QueryDict, question_count: int) -> None:
        super().__init__(data)
        self.question_count = question_count
        for index in range(question_count):
            self.fields[f"q{index}"] = TextListField()
            self.fields[f"own{index}"] = TextField(strip=True)

    def clean_action(self) -> str:
        return self.cleaned_data["action"] or "answer"

    def clean_also(self) -> list[str]:
        return [id for ids in self.cleaned_data["also"] for id in ids.split()]

    def clean(self) -> dict[str, Any]:
        box = self.TEXT_BOXES.get(self.cleaned_data["action"], "text")
        text = self.cleaned_data[box]
        # Refuse an emptied box: `decide` treats empty text as "not edited", and would send the original wording.
        if box == "wording" and box in self.data and not text.strip():
            raise ValidationError("The wording is empty. Type what should be sent, or deny it.")
        answers = [self.answers_to(index) for index in range(self.question_count)]
        return self.cleaned_data | {"text": text, "answers": answers}

    def answers_to(self, index: int) -> list[str]:
        """The options that were chosen, followed by what was typed."""
        if self.cleaned_data["pick"]:
            return [self.cleaned_data["pick"], ""]
        return [*self.cleaned_data[f"q{index}"], self.cleaned_data[f"own{index}"]]


class DiffExcerptForm(Form):
    # Counted from 1.
    file = NumberField(default=0)
    # How many lines the page shows already.
    after = NumberField(default=0)


class OverviewForm(Form):
    FILTERS = ("waiting", "working", "turn", "failed")

    trees = NumberField(default=FINISHED_TREES)
    show = KeywordField()

    def clean_show(self) -> str:
        if self.cleaned_data["show"] not in ("", *self.FILTERS):
            raise ValidationError(f"`show` must be one of {', '.join(self.FILTERS)}.")
        return self.cleaned_data["show"]

    def clean_trees(self) -> int:
        return min(self.cleaned_data["trees"], limits.LIST_ITEMS)


class OlderEntriesForm(Form):
    before = TextField()


class HistoryFilterForm(Form):
    project = TextField(strip=True)
    state = KeywordField()
    kind = KeywordField()
    by = TextField(strip=True)


class HistoryPagingForm(Form):
    since = NumberField()
    page = NumberField(default=1)
    ended_page = NumberField(default=1)


class SearchForm(Form):
    q = TextField(strip=True)
    project = TextField(strip=True)
    server = NumberField(default=0)
    state = KeywordField()
    page = NumberField(default=1)

    def clean_page(self) -> int:
        return min(self.cleaned_data["page"], LAST_SEARCH_PAGE)


class LoadTranscriptsForm(Form):
    project = TextField()
    server = ServerIdField()


class MessageForm(Form):
    text = TextField()
    agent = TextField()
    model = TextField()


class NewSessionForm(MessageForm):
    folder = TextField()
    server = ServerIdField()


class ArchiveForm(Form):
    archived = TextField()

    def clean_archived(self) -> bool:
        return self.cleaned_data["archived"] == "yes"


class ServerForm(Form):
    address = TextField()
    password = TextField()
    username = TextField()


class RevokeRuleForm(Form):
    kind = TextField()


class RevokeSavedRuleForm(Form):
    saved = TextField()


class BudgetForm(Form):
    amount = TextField()
    count_estimates = forms.NullBooleanField()
    session = TextField()
    project = TextField()


class NotificationAddressForm(Form):
    url = TextField()
    name = TextField()
    commands = forms.BooleanField(required=False)


class ToolsForm(Form):
    tools = TextField()

    def clean_tools(self) -> bool:
        return self.cleaned_data["tools"] == "on"


class PoliciesForm(Form):
    """Cleaning adds `policies`, by tool. A tool that was not sent is left out, and so keeps its policy."""

    project = TextField()

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.tools = [tool for tool in GOVERNED if tool in data]
        for tool in self.tools:
            self.fields[tool] = TextField()

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"policies": {tool: self.cleaned_data[tool] for tool in self.tools}}
