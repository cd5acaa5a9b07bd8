"""Short forms of long things."""

import json
from typing import Any

# The argument that says most about a call, by the names that OpenCode's tools and common agents use.
TELLING = (
    "command",
    "pattern",
    "filePath",
    "path",
    "url",
    "query",
    "description",
    "question",
    "title",
    "message",
    "answer",
)
CUT = "\n\n[… cut: only the start and the end are stored …]\n\n"


def line(text: str, limit: int = 200) -> str:
    words = " ".join(text[: limit * 4].split())
    return words if len(words) <= limit and len(text) <= limit * 4 else words[: limit - 1] + "…"


def ending(text: str, limit: int) -> str:
    text = text[-limit * 2 :].strip()
    return text if len(text) <= limit else "…" + text[-limit:].split(" ", 1)[-1]


def head_and_tail(text: str, limit: int) -> str:
    return text if len(text) <= limit + len(CUT) else text[: limit // 2] + CUT + text[-limit // 2 :]


def telling(input: dict[str, Any]) -> str:
    for name in TELLING:
        if isinstance(value := input.get(name), str) and value:
            return value
    questions = input.get("questions")
    if isinstance(questions, list) and questions and isinstance(questions[0], dict):
        return telling(questions[0])
    return json.dumps(input, ensure_ascii=False) if input else ""


def of_call(input: dict[str, Any]) -> str:
    return line(telling(input))


def of_request(tool: str, input: dict[str, Any], resources: list[str]) -> str:
    """A command stands whole and alone; anything else follows its tool's name."""
    if isinstance(command := input.get("command"), str) and command:
        return command
    return f"{tool} {line(telling(input) or ', '.join(resources))}".strip()


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${max(dollars, 0.001):.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
