"""The forms with which an MCP server asks a person for values, which its specification calls elicitation."""

from typing import Any

from inbox.events import Option, Question

Json = dict[str, Any]

# A field of the schema, and ours for it.
BOUNDS = {
    "minimum": "minimum",
    "maximum": "maximum",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_items",
    "maxItems": "max_items",
}
CONSTRAINTS = BOUNDS | {name: name for name in ("default", "format", "pattern")}
READ_FIELDS = {*CONSTRAINTS, "type", "title", "description", "enum", "enumNames", "oneOf", "anyOf", "items"}
TYPES = {"array": "multiselect", "number": "number", "integer": "integer", "boolean": "boolean"}


def questions(schema: Json, url: str) -> list[Question]:
    """A form with no fields asks only for consent, or for a visit to its address."""
    required = schema.get("required", [])
    fields = [question(key, field, key in required) for key, field in schema.get("properties", {}).items()]
    if url:
        return [Question(text="Open this address, and do what it asks.", type="external", url=url, required=True)]
    return fields or [Question(text="Go ahead?", options=[Option(label="Accept")], custom=False, required=True)]


def question(key: str, field: Json, required: bool) -> Question:
    choices = options(field.get("items", field))
    title = field.get("title") or key
    description = field.get("description")
    return Question.model_validate(
        {ours: field[theirs] for theirs, ours in CONSTRAINTS.items() if theirs in field}
        | {
            "key": key,
            "text": description or title,
            "title": title if description else "",
            "type": TYPES.get(field.get("type", ""), "string"),
            "options": choices,
            "custom": not choices,
            "required": required,
            "extra": {name: value for name, value in field.items() if name not in READ_FIELDS},
        }
    )


def options(field: Json) -> list[Option]:
    if titled := field.get("oneOf") or field.get("anyOf"):
        return [Option(label=each.get("title") or each["const"], value=each["const"]) for each in titled]
    values = field.get("enum", [])
    return [
        Option(label=name, value=value) for name, value in zip(field.get("enumNames") or values, values, strict=True)
    ]


def content(asked: list[Question], answers: list[list[str]]) -> Json:
    """The answers, each in its field's own type."""
    return {each.key: typed(each, values) for each, values in zip(asked, answers, strict=True) if values and each.key}


def typed(asked: Question, values: list[str]) -> Any:
    match asked.type:
        case "multiselect":
            return values
        case "boolean" | "external":
            return values[0] == "true"
        case "integer":
            return int(values[0])
        case "number":
            return float(values[0])
    return values[0]
