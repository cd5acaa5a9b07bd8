"""JSON that is nested too deeply. Python's parser, pydantic and the templates each give up at a depth of their own."""

import json
import re
from collections.abc import Iterator

# All up to the next bracket that is not inside a string. It never backtracks, so any text is read in linear time.
NEXT_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')


def deep_parts(text: str, max_depth: int) -> Iterator[tuple[int, int]]:
    """Where each array or object that lies beyond the deepest level starts and ends."""
    if text.count("[") + text.count("{") <= max_depth:
        return
    depth = position = start = 0
    while match := NEXT_BRACKET.match(text, position):
        position = match.end()
        if match[1] in "[{":
            depth += 1
            if depth == max_depth + 1:
                start = match.start(1)
        else:
            if depth == max_depth + 1:
                yield start, position
            depth -= 1


def is_too_deep(text: str, max_depth: int) -> bool:
    return any(deep_parts(text, max_depth))


def flatten(text: str, max_depth: int) -> str:
    """Turns each part that is too deep into a string that holds its JSON, so nothing is lost."""
    pieces = []
    position = 0
    for start, end in deep_parts(text, max_depth):
        pieces += [text[position:start], json.dumps(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
