"""JSON that is nested too deeply. Python's parser, pydantic and the templates each give up at a depth of their own."""

import json
import re
from collections.abc import Iterator

from inbox import limits

# All up to the next bracket that is not inside a string. It never backtracks, so any text is read in linear time.
NEXT_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')


def deep_parts(text: str) -> Iterator[tuple[int, int]]:
    """Where each array or object that lies beyond the deepest level starts and ends."""
    if text.count("[") + text.count("{") <= limits.JSON_DEPTH:
        return
    depth = position = start = 0
    while match := NEXT_BRACKET.match(text, position):
        position = match.end()
        if match[1] in "[{":
            depth += 1
            if depth == limits.JSON_DEPTH + 1:
                start = match.start(1)
        else:
            if depth == limits.JSON_DEPTH + 1:
                yield start, position
            depth -= 1


def is_too_deep(text: str) -> bool:
    return any(deep_parts(text))


def flatten(text: str) -> str:
    """Turns each part that is too deep into a string that holds its JSON, so nothing is lost."""
    pieces = []
    position = 0
    for start, end in deep_parts(text):
        pieces += [text[position:start], json.dumps(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
