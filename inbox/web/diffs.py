"""A unified diff as HTML, with line numbers, syntax colours and the changed words marked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from inbox import unified_diffs
from inbox.calls import FileChange
from inbox.unified_diffs import Line
from inbox.web.text import visible

WORDS = re.compile(r"\w+|\W")
COLOURS = (
    (token.Keyword, "k"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Comment, "c"),
    (token.Name.Function, "f"),
)
# Past these, colouring costs more than it gives. The diff itself is always whole.
COLOURED_LINES, COLOURED_WIDTH = 400, 300
SIGNS = {"+": "added", "-": "removed", " ": "kept", "@": "gap"}


def mark_changed_words(lines: list[Line]) -> None:
    runs = [list(run) for _, run in groupby(lines, key=lambda line: line.sign)]
    for removed, added in pairwise(runs):
        if removed[0].sign == "-" and added[0].sign == "+" and len(removed) == len(added):
            for pair in zip(removed, added, strict=True):
                words = [WORDS.findall(line.text) for line in pair]
                start = shared(*words)
                end = shared(*(each[len(start) :][::-1] for each in words))
                for line in pair if start or end else ():
                    line.changed = range(len("".join(start)), len(line.text) - len("".join(end)))


def shared(first: list[str], second: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]


@lru_cache(64)
def lexer_for(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


def spans(line: Line, lexer: Lexer | None) -> Iterator[str]:
    coloured = lexer and len(line.text) <= COLOURED_WIDTH
    tokens = list(lexer.get_tokens_unprocessed(line.text + "\n")) if lexer and coloured else []
    if "".join(value for _, _, value in tokens) != line.text + "\n":
        tokens = [(0, token.Text, line.text)]
    at = 0
    for _, kind, value in tokens:
        colour = next((name for family, name in COLOURS if kind in family), "")
        start, stop = (max(edge - at, 0) for edge in (line.changed.start, line.changed.stop))
        for piece, tag in ((value[:start], "span"), (value[start:stop], "b"), (value[stop:], "span")):
            if piece := piece.removesuffix("\n"):
                yield f'<{tag} class="{colour}">{visible(piece)}</{tag}>' if colour or tag == "b" else visible(piece)
        at += len(value)


def draw(file: FileChange) -> Markup:
    """The lines of one file's diff."""
    lines = [line for part in unified_diffs.parse(file.diff) for line in part.lines]
    mark_changed_words(lines)
    lexer = lexer_for(file.path.rpartition("/")[2]) if len(lines) <= COLOURED_LINES else None
    rows = (
        f'<div class="{SIGNS[line.sign]}"><i>{line.number}</i><code>{"".join(spans(line, lexer))}</code></div>'
        for line in lines
    )
    return Markup("".join(rows))
