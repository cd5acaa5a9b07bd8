"""A unified diff as HTML, with line numbers, syntax colours and the changed words marked."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, takewhile
from typing import NamedTuple

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from inbox.calls import FileChange
from inbox.lib import unified_diffs
from inbox.lib.unified_diffs import Line
from inbox.web.highlighting import colour_of_word
from inbox.web.text import visible

WORDS = re.compile(r"\w+|\W")
# A longer diff or a wider line is not coloured, since that would be slow.
COLOURED_LINES = 400
COLOURED_WIDTH = 300
SIGNS = {"+": "added", "-": "removed", " ": "kept", "@": "gap"}
FIRST_EXCERPT_LINES = 400
FURTHER_EXCERPT_LINES = 2000
# Against those two limits, a long line counts once for each LINE_WIDTH characters, and a heading as FILE_COST lines.
LINE_WIDTH = 200
FILE_COST = 4
WIDEST_MARKED_LINE = 5000


class Excerpt(NamedTuple):
    """Some of the lines of one file's diff."""

    file: FileChange
    number: int  # the file's place in its call, from 1
    html: Markup
    lines_so_far: int
    lines_left: int


def mark_changed_words(lines: list[Line]) -> None:
    runs = [list(run) for _, run in groupby(lines, key=lambda line: line.sign)]
    for removed, added in pairwise(runs):
        if removed[0].sign == "-" and added[0].sign == "+" and len(removed) == len(added):
            for pair in zip(removed, added, strict=True):
                if any(len(line.text) > WIDEST_MARKED_LINE for line in pair):
                    continue
                words = [WORDS.findall(line.text) for line in pair]
                start = common_start(*words)
                end = common_start(*(line_words[len(start) :][::-1] for line_words in words))
                if not start and not end:
                    continue
                for line in pair:
                    line.changed = range(len("".join(start)), len(line.text) - len("".join(end)))


def common_start(first: list[str], second: list[str]) -> list[str]:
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
    offset = 0
    for _, kind, value in tokens:
        colour = colour_of_word(kind, value)
        start, stop = (max(edge - offset, 0) for edge in (line.changed.start, line.changed.stop))
        for piece, tag in ((value[:start], "span"), (value[start:stop], "b"), (value[stop:], "span")):
            if piece := piece.removesuffix("\n"):
                yield f'<{tag} class="{colour}">{visible(piece)}</{tag}>' if colour or tag == "b" else visible(piece)
        offset += len(value)


def draw(path: str, lines: list[Line]) -> Markup:
    mark_changed_words(lines)
    lexer = lexer_for(path.rpartition("/")[2]) if 0 < len(lines) <= COLOURED_LINES else None
    rows = (
        f'<div class="{SIGNS[line.sign]}"><i>{line.number}</i><code>{"".join(spans(line, lexer))}</code></div>'
        for line in lines
    )
    return Markup("".join(rows))


def lines_of(file: FileChange) -> list[Line]:
    return [line for part in unified_diffs.parse(file.diff) for line in part.lines]


def cost(line: Line) -> int:
    return 1 + len(line.text) // LINE_WIDTH


def how_many_fit(lines: list[Line], budget: int) -> int:
    return bisect_right(list(accumulate(map(cost, lines[: max(budget, 0)]))), budget)


def first_excerpts(files: list[FileChange]) -> Iterator[Excerpt]:
    """The lines that are drawn before the person asks for more. The files share one limit."""
    budget = FIRST_EXCERPT_LINES
    for number, file in enumerate(files, 1):
        if file.diff:
            lines = lines_of(file)
            shown = lines[: how_many_fit(lines, budget)]
            budget -= sum(map(cost, shown)) + FILE_COST
            yield Excerpt(file, number, draw(file.path, shown), len(shown), len(lines) - len(shown))


def further_excerpt(file: FileChange, number: int, after: int) -> Excerpt:
    """The lines that follow the first `after`. At least one is drawn, however long it is."""
    lines = lines_of(file)[after:]
    shown = lines[: max(how_many_fit(lines, FURTHER_EXCERPT_LINES), 1)]
    return Excerpt(file, number, draw(file.path, shown), after + len(shown), len(lines) - len(shown))
