"""Checks a person's answers against an agent's questions, and puts them in their clean form."""

import re
from decimal import Decimal

from inbox.events import Condition, Question
from inbox.refusals import Refusal

YES, NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")


def clean(questions: list[Question], answers: list[list[str]]) -> list[list[str]]:
    if len(answers) != len(questions):
        raise Refusal(f"Give one list of answers for each of the {len(questions)} questions, not {len(answers)}.")
    given: dict[str, list[str]] = {}
    cleaned = []
    for question, typed in zip(questions, answers, strict=True):
        values = []
        if all(holds(condition, given) for condition in question.when):
            values = [text.strip() for text in typed if text.strip()]
            if question.hidden and not values:
                values = defaults(question)
            values = list(dict.fromkeys(value(question, text) for text in values))
            if question.required and not values:
                raise Refusal(f"“{question.text}” needs an answer.")
            if len(values) > 1 and question.type != "multiselect":
                raise Refusal(f"“{question.text}” takes one answer, not {len(values)}.")
        given[question.key] = values
        cleaned.append(values)
    if not any(cleaned):
        raise Refusal("Choose or type an answer first, or dismiss the question.")
    return cleaned


def as_text(value: str | bool | float) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def defaults(question: Question) -> list[str]:
    default = question.default
    return [] if default is None else default if isinstance(default, list) else [as_text(default)]


def holds(condition: Condition, given: dict[str, list[str]]) -> bool:
    values = given.get(condition.key)
    return bool(values) and (as_text(condition.value) in (values or ())) == (condition.op == "eq")


def value(question: Question, text: str) -> str:
    if question.type in ("boolean", "external"):
        if text.lower() not in YES + NO:
            raise Refusal(f"“{question.text}” takes yes or no.")
        return as_text(text.lower() in YES)
    if question.type in ("number", "integer"):
        amount = number(text)
        if question.type == "integer" and amount % 1:
            raise Refusal(f"“{question.text}” takes a whole number.")
        return f"{amount.normalize():f}"
    names = [(name, o.value or o.label) for o in question.options for name in (o.value or o.label, o.label)]
    exact = [value for name, value in names if name == text]
    if alike := exact or [value for name, value in names if name.strip().casefold() == text.casefold()]:
        return alike[0]
    if question.options and not question.custom:
        raise Refusal(f"“{question.text}” takes one of: {', '.join(option.label for option in question.options)}.")
    return text


def number(typed: str) -> Decimal:
    """A number with a decimal point or comma. `1,000` could be either, so it is refused."""
    text = "".join(typed.split())
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise Refusal(f"{text} could mean {whole} or {decimal}; write the one that you mean.")
    if not re.fullmatch(r"[+-]?([0-9]{1,15}([.,][0-9]{0,9})?|[.,][0-9]{1,9})", text):
        raise Refusal(f"“{typed.strip()[:40]}” is not a number; write it like 12 or 2.50.")
    return Decimal(text.replace(",", "."))
