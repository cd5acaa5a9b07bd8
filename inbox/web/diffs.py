"""A unified diff as HTML, with line numbers, syntax colours and the changed words marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from inbox.web.text import visible

HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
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


@dataclass
class Line:
    sign: str
    number: int | str
    text: str
    changed: range = range(0)


@dataclass
class File:
    name: str = ""
    lines: list[Line] = field(default_factory=list)


def parse(diff: str) -> list[File]:
    files = [File()]
    old = new = old_left = new_left = 0
    for text in diff.removesuffix("\n").split("\n"):
        sign, lines = text[:1] or " ", files[-1].lines
        # Within a hunk, "--- x" is a removed line and not a heading.
        if (old_left > 0 or new_left > 0) and sign in "+- ":
            lines.append(Line(sign, old if sign == "-" else new, text[1:].removesuffix("\r")))
            old, old_left = (old, old_left) if sign == "+" else (old + 1, old_left - 1)
            new, new_left = (new, new_left) if sign == "-" else (new + 1, new_left - 1)
        elif hunk := HUNK.match(text):
            old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
            if lines:
                lines.append(Line("@", "", "⋯"))
        elif text.startswith(("--- ", "+++ ")):
            if lines:
                files.append(File())
            if (name := text[4:].partition("\t")[0]) != "/dev/null":
                files[-1].name = name
        elif text and not text.startswith(("Index: ", "====", "diff ", "index ", "\\ ")):
            lines.append(Line(sign, "", text[1:]) if sign in "+- " else Line("@", "", text))
    return [file for file in files if file.lines or file.name]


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


def draw(diff: str) -> Markup:
    html = []
    for file in parse(diff):
        mark_changed_words(file.lines)
        lexer = lexer_for(file.name.rpartition("/")[2]) if len(file.lines) <= COLOURED_LINES else None
        added, removed = (sum(line.sign == sign for line in file.lines) for sign in "+-")
        html.append(
            f'<div class="diff"><div class="file"><span>{visible(file.name)}</span>'
            f'<span class="plus">+{added}</span><span class="minus">−{removed}</span></div>'
        )
        html += [
            f'<div class="{SIGNS[line.sign]}"><i>{line.number}</i><code>{"".join(spans(line, lexer))}</code></div>'
            for line in file.lines
        ]
        html.append("</div>")
    return Markup("".join(html))
