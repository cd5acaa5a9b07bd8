"""Agents' text as HTML. Nothing in it can become markup, load anything, or hide."""

import json
import re
import unicodedata
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from inbox.lib import characters, terminal
from inbox.lib.summaries import line
from inbox.queries.fulltext.shared import UNSPACED, spaced
from inbox.web import bounded_markdown
from inbox.web.cache import drawn_once

BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){3,}")
# Past this many, hidden characters are spelled out as plain text, since a browser must lay out each <mark>.
MOST_MARKS = 500

INLINE_PARSER = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])
# The marks of headings, fences and tables' rules, which mean nothing once their lines have run together.
BLOCK_MARKS = re.compile(r"(?<!\S)(?:#{2,6}(?= )|```\w*(?!\S)|(?:\| ?:?-{3,}:? ?)+\|)")

ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
WORD_START = rf"(?:(?<![^\W_])|(?<={UNSPACED})|(?={UNSPACED}))"


def markdown(source: str) -> Markup:
    return drawn_once("markdown", source, caller=lambda: draw_markdown(source))


def draw_markdown(source: str) -> Markup:
    try:
        html = bounded_markdown.render(terminal.without_codes(source))
    except bounded_markdown.TooCostly:
        return Markup('<pre class="as-written" tabindex="0">{}</pre>').format(source)
    # Tables align by inline style, which our Content-Security-Policy refuses.
    html = html.replace(' style="text-align:', ' class="')
    return Markup(html.replace('<a href="', '<a rel="noreferrer nofollow" target="_blank" href="'))


def inline_markdown(source: str) -> Markup:
    """A few words of Markdown, with no links or blocks."""
    return Markup(INLINE_PARSER.renderInline(BLOCK_MARKS.sub("", terminal.without_codes(source))))


def visible(text: str) -> Markup:
    """Shows control, direction and zero-width characters, and runs of blank lines, for what they are."""
    hidden = characters.hidden_in(text)
    if not hidden:
        html = str(escape(text))
    elif len(text) - len(text.translate(dict.fromkeys(map(ord, hidden)))) > MOST_MARKS:
        html = str(escape(characters.spell_out_hidden(text)))
    else:
        html = str(escape(text)).translate({ord(character): mark(character) for character in hidden})
    return Markup(BLANK_LINES.sub(count_blank_lines, html))


def mark(character: str) -> str:
    name = unicodedata.name(character, "control")
    return f'<mark class="unseen" title="{name}">{characters.code_point(character)}</mark>'


def count_blank_lines(match: re.Match[str]) -> str:
    blank = match[0].count("\n") - 1
    return f'\n<mark class="unseen">{blank} blank lines</mark>\n'


def argument(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def mark_matches(text: str, phrases: list[list[str]]) -> Markup:
    """The text around the first word that was searched for, with each of them marked."""
    words = sorted({unaccented(word) for phrase in phrases for word in phrase}, key=len, reverse=True)
    choices = "|".join(r"[\W_]*".join(map(re.escape, spaced(word).split())) for word in words)
    pattern = re.compile(f"{WORD_START}({choices or '(?!)'})", re.IGNORECASE)
    first = pattern.search(unaccented(text))
    start = max(first.start() - 70, 0) if first else 0
    shown = ("…" if start else "") + line(text[start:], 220)
    edges = [0, *(edge for match in pattern.finditer(unaccented(shown)) for edge in match.span()), len(shown)]
    pieces = (visible(shown[left:right]) for left, right in pairwise(edges))
    # Every second piece is a match.
    marked = (Markup("<mark>{}</mark>").format(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    return Markup("").join(marked)


def unaccented(text: str) -> str:
    """The result has the same length as the text, so an index into one holds for the other."""
    return ACCENTED.sub(lambda match: unicodedata.normalize("NFD", match[0])[0], text)
