"""A program's output as HTML. css/output.css has its classes."""

from functools import cache

from markupsafe import Markup, escape

from inbox import limits
from inbox.lib import terminal
from inbox.lib.terminal_styles import Style
from inbox.web.cache import drawn_once


@cache
def classes(style: Style) -> str:
    # A background is drawn as a tint behind text of its own colour, so that no pair of colours can hide text.
    colour = style.background or style.colour or ("grey" if style.dim else "")
    names = {
        colour: colour,
        "tinted": style.background,
        "bold": style.bold,
        "italic": style.italic,
        "underline": style.underline,
    }
    return " ".join(f"ansi-{name}" for name, applies in names.items() if applies)


def draw_run(style: Style, text: str) -> str:
    names = classes(style)
    return f'<span class="{names}">{escape(text)}</span>' if names else escape(text)


def draw(lines: list[list[terminal.Run]]) -> Markup:
    return Markup("\n".join("".join(draw_run(*run) for run in line) for line in lines))


def whole(output: str) -> Markup:
    return drawn_once("output", output, caller=lambda: draw(terminal.lines(output)))


def ending(output: str) -> Markup:
    """The last lines, after a hint if there are more."""
    return drawn_once("end of output", output, caller=lambda: draw_ending(output))


def draw_ending(output: str) -> Markup:
    lines = terminal.lines(output)
    shown: list[list[terminal.Run]] = []
    room = limits.ENDING_CHARACTERS
    for line in reversed(lines[-limits.ENDING_LINES :]):
        shown.insert(0, end_of_line(line, room))
        room -= sum(len(text) for _, text in line)
        if room <= 0:
            break
    is_whole = len(shown) == len(lines) and room >= 0
    return draw(shown if is_whole else [[(Style(dim=True, italic=True), "… Open the call for the rest")], *shown])


def end_of_line(line: list[terminal.Run], room: int) -> list[terminal.Run]:
    kept = []
    for style, text in reversed(line):
        if room <= 0:
            break
        kept.append((style, text[-room:]))
        room -= len(text)
    return kept[::-1]


def coloured(text: str) -> Markup:
    """For a note or an error, which may quote a program's output."""
    return whole(text) if "\x1b" in text else escape(text)
