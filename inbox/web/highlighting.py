"""Syntax colours for a block of code."""

from functools import cache
from itertools import groupby

from markupsafe import Markup, escape
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from inbox import limits
from inbox.web.cache import drawn_once

COLOURS = (
    (token.Keyword, "k"),
    (token.Operator.Word, "k"),
    (token.Name.Tag, "k"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Comment, "c"),
    (token.Generic.Prompt, "c"),
    (token.Generic.Subheading, "c"),
    (token.Name.Function, "f"),
    (token.Name.Builtin, "f"),
    (token.Name.Decorator, "f"),
    (token.Name.Attribute, "f"),
    (token.Name.Class, "t"),
    (token.Name.Exception, "t"),
    (token.Name.Constant, "t"),
    (token.Generic.Inserted, "ansi-green"),
    (token.Generic.Deleted, "ansi-red"),
)
WIDEST_LINE = 300


@cache
def languages() -> frozenset[str]:
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def lexer_named(language: str) -> Lexer:
    return get_lexer_by_name(language)


@cache
def colour_of(kind: token._TokenType) -> str:
    return next((name for family, name in COLOURS if kind in family), "")


def colour_of_word(kind: token._TokenType, text: str) -> str:
    """Lexers know a type or a constant only where it is defined. Elsewhere, its capital letter shows what it is."""
    return "t" if kind in (token.Name, token.Name.Other) and text[:1].isupper() else colour_of(kind)


def highlighted(code: str, language: str) -> Markup:
    """Long or wide code is left plain, since some lexers take time in proportion to the square of its length."""
    is_large = len(code) > limits.HIGHLIGHTED_CHARACTERS or max(map(len, code.split("\n"))) > WIDEST_LINE
    if is_large or language not in languages():
        return escape(code)
    # Cached by itself, since a reply that streams is drawn again at each word.
    return drawn_once("code", code, language, caller=lambda: draw(code, lexer_named(language)))


def draw(code: str, lexer: Lexer) -> Markup:
    tokens = [(colour_of_word(kind, text), text) for _, kind, text in lexer.get_tokens_unprocessed(code)]
    # Some lexers drop or add text.
    if "".join(text for _, text in tokens) != code:
        return escape(code)
    pieces = []
    for colour, run in groupby(tokens, key=lambda pair: pair[0]):
        html = escape("".join(text for _, text in run))
        pieces.append(f'<span class="{colour}">{html}</span>' if colour else html)
    return Markup("".join(pieces))
