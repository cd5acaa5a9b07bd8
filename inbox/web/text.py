"""Agents' text as HTML. Nothing in it can become markup, load anything, or hide."""

import json
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from inbox.fulltext.shared import UNSPACED, spaced
from inbox.summaries import line

# An image's address would be fetched, and could carry what the agent has read to anyone.
MARKDOWN = MarkdownIt("js-default").disable("image")
UNUSUAL = re.compile(r"\n(?:[ \t]*\n){3,}|[^\n\t -~]")
# Letters and marks by category, yet drawn as nothing.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]")

ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
WORD_START = rf"(?:(?<![^\W_])|(?<={UNSPACED})|(?={UNSPACED}))"


@lru_cache(256)
def markdown(source: str) -> Markup:
    # Tables align by inline style, which our Content-Security-Policy refuses.
    html = MARKDOWN.render(source).replace(' style="text-align:', ' class="').replace("<pre>", '<pre tabindex="0">')
    html = re.sub(r"<(/?)h\d>", r"<\1h3>", html)
    return Markup(html.replace('<a href="', '<a rel="noreferrer nofollow" target="_blank" href="'))


def visible(text: str) -> Markup:
    """Shows control, direction and zero-width characters, and runs of blank lines, for what they are."""
    return Markup(UNUSUAL.sub(reveal, str(escape(text))))


def reveal(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) > 1:
        blank = found.count("\n") - 1
        return f'\n<mark class="unseen">{blank} blank lines</mark>\n'
    if unicodedata.category(found)[0] in "CZ" or BLANK.match(found):
        return f'<mark class="unseen" title="{unicodedata.name(found, "control")}">U+{ord(found):04X}</mark>'
    return found


def argument(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def found(text: str, phrases: list[list[str]]) -> Markup:
    """The text around the first word that was searched for, with each of them marked."""
    words = sorted({unaccented(word) for phrase in phrases for word in phrase}, key=len, reverse=True)
    choices = "|".join(r"[\W_]*".join(map(re.escape, spaced(word).split())) for word in words)
    pattern = re.compile(f"{WORD_START}({choices or '(?!)'})", re.IGNORECASE)
    start = max(first.start() - 70, 0) if (first := pattern.search(unaccented(text))) else 0
    shown = "…" * bool(start) + line(text[start:], 220)
    edges = [0, *(edge for match in pattern.finditer(unaccented(shown)) for edge in match.span()), len(shown)]
    pieces = (visible(shown[left:right]) for left, right in pairwise(edges))
    return Markup("").join(Markup("<mark>{}</mark>").format(p) if i % 2 else p for i, p in enumerate(pieces))


def unaccented(text: str) -> str:
    """As long as the text, so that a place in one is the same in the other."""
    return ACCENTED.sub(lambda match: unicodedata.normalize("NFD", match[0])[0], text)
