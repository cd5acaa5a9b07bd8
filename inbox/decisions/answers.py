"""Checks a person's answers against an agent's questions, and normalises them."""

from inbox.events import Condition, Option, Question
from inbox.lib import numbers
from inbox.refusals import Refusal

YES, NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")
FIXED_OPTIONS = {
    "boolean": [Option(label="Yes", value="true"), Option(label="No", value="false")],
    "external": [Option(label="I have done this", value="true")],
}


def clean(questions: list[Question], answers: list[list[str]]) -> list[list[str]]:
    if len(answers) != len(questions):
        raise Refusal(f"Give one list of answers for each of the {len(questions)} questions, not {len(answers)}.")
    given: dict[str, set[str]] = {}
    cleaned = []
    for question, typed in zip(questions, answers, strict=True):
        applies = all(condition_holds(condition, given) for condition in question.when)
        values = clean_answer(question, typed) if applies else []
        given[question.key] = set(values)
        cleaned.append(values)
    if not any(cleaned):
        raise Refusal("Choose or type an answer first, or dismiss the question.")
    return cleaned


def clean_answer(question: Question, typed: list[str]) -> list[str]:
    texts = [text.strip() for text in typed if text.strip()]
    if question.hidden and not texts:
        texts = defaults(question)
    options = option_values(question)
    values = list(dict.fromkeys(clean_value(question, text, options) for text in texts))
    if question.required and not values:
        raise Refusal(f"“{question.text}” needs an answer.")
    if len(values) > 1 and question.type != "multiselect":
        raise Refusal(f"“{question.text}” takes one answer, not {len(values)}.")
    if values:
        check_bounds(question, len(values), question.min_items, question.max_items, " choices")
    return values


def option_values(question: Question) -> dict[str, str]:
    """Maps labels and values to the option's value. Case is ignored only if the question takes no free text."""
    by_name = {option.label: option.value or option.label for option in reversed(question.options)}
    by_name |= {option.value: option.value for option in question.options if option.value}
    if question.custom:
        return {name.strip(): value for name, value in by_name.items()} | by_name
    return {name.strip().casefold(): value for name, value in by_name.items()} | by_name


def range_text(least: float | None, most: float | None, unit: str = "") -> str:
    if least is None:
        return "" if most is None else f"at most {most}{unit}"
    return f"at least {least}{unit}" if most is None else f"from {least} to {most}{unit}"


def hints(question: Question) -> list[str]:
    """What a valid answer looks like, in a few words each."""
    found = [
        range_text(question.minimum, question.maximum),
        range_text(question.min_length, question.max_length, " characters"),
        range_text(question.min_items, question.max_items, " choices"),
        question.format and f"format: {question.format}",
        question.pattern and f"must match {question.pattern}",
    ]
    return [hint for hint in found if hint]


def check_bounds(question: Question, size: float, least: float | None, most: float | None, unit: str = "") -> None:
    if (least is not None and size < least) or (most is not None and size > most):
        raise Refusal(f"“{question.text}” takes {range_text(least, most, unit)}.")


def as_text(value: str | bool | float) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def defaults(question: Question) -> list[str]:
    default = question.default
    return [] if default is None else default if isinstance(default, list) else [as_text(default)]


def choices(question: Question) -> list[tuple[Option, bool]]:
    """What the person can pick, each with whether it is the default."""
    chosen = set(defaults(question))
    options = FIXED_OPTIONS.get(question.type, question.options)
    return [(option, (option.value or option.label) in chosen) for option in options]


def own_default(question: Question) -> str:
    """The default, where it is none of the options."""
    values = {option.value or option.label for option in question.options}
    return ", ".join(text for text in defaults(question) if text not in values)


def condition_holds(condition: Condition, given: dict[str, set[str]]) -> bool:
    values = given.get(condition.key, set())
    return bool(values) and (as_text(condition.value) in values) == (condition.op == "eq")


def clean_value(question: Question, text: str, options: dict[str, str]) -> str:
    if question.type in ("boolean", "external"):
        if text.lower() not in YES + NO:
            raise Refusal(f"“{question.text}” takes yes or no.")
        return as_text(text.lower() in YES)
    if question.type in ("number", "integer"):
        try:
            amount = numbers.parse(text)
        except ValueError as error:
            raise Refusal(str(error)) from None
        if question.type == "integer" and amount % 1:
            raise Refusal(f"“{question.text}” takes a whole number.")
        check_bounds(question, float(amount), question.minimum, question.maximum)
        return f"{amount.normalize():f}"
    if text in options:
        return options[text]
    if question.custom or not options:
        check_bounds(question, len(text), question.min_length, question.max_length, " characters")
        return text
    if text.casefold() in options:
        return options[text.casefold()]
    raise Refusal(f"“{question.text}” takes one of: {', '.join(option.label for option in question.options)}.")
