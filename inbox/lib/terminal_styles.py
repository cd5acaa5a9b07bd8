"""A terminal's colours and emphasis. Every colour becomes one of a few names, so that a page can keep it legible."""

import colorsys
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

# Black and white have no name, since one of them would vanish on each theme.
BASIC_COLOURS = ("", "red", "green", "yellow", "blue", "magenta", "cyan", "")
BRIGHT_COLOURS = ("grey", *BASIC_COLOURS[1:])
# Each name, with the hue in degrees at which it ends.
HUES = (("red", 20), ("yellow", 70), ("green", 160), ("cyan", 200), ("blue", 260), ("magenta", 335), ("red", 361))
CUBE_LEVELS = (0, 95, 135, 175, 215, 255)


class Style(NamedTuple):
    colour: str = ""
    background: str = ""
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False


PLAIN = Style()
CHANGES: dict[int, dict] = {
    0: PLAIN._asdict(),
    1: {"bold": True},
    2: {"dim": True},
    3: {"italic": True},
    4: {"underline": True},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    24: {"underline": False},
    39: {"colour": ""},
    49: {"background": ""},
    **{30 + number: {"colour": name} for number, name in enumerate(BASIC_COLOURS)},
    **{40 + number: {"background": name} for number, name in enumerate(BASIC_COLOURS)},
    **{90 + number: {"colour": name} for number, name in enumerate(BRIGHT_COLOURS)},
    **{100 + number: {"background": name} for number, name in enumerate(BRIGHT_COLOURS)},
}


@lru_cache(1024)
def restyled(style: Style, parameters: str) -> Style:
    """The style after the code `ESC [ parameters m`."""
    if not re.fullmatch(r"[\d;:]*", parameters):
        return style
    numbers = numbers_in(parameters)
    for number in numbers:
        if number == 38:
            style = style._replace(colour=extended_colour(numbers))
        elif number == 48:
            style = style._replace(background=extended_colour(numbers))
        elif number == 58:
            extended_colour(numbers)  # an underline's colour, whose numbers are no codes of their own
        else:
            style = style._replace(**CHANGES.get(number, {}))
    return style


def numbers_in(parameters: str) -> Iterator[int]:
    for parameter in parameters.split(";"):
        match [int(part or 0) for part in parameter.split(":")]:
            case [target, 2, _colour_space, red, green, blue]:
                yield from (target, 2, red, green, blue)
            case [4, shape]:
                yield 4 if shape else 24
            case numbers:
                yield from numbers


def extended_colour(numbers: Iterator[int]) -> str:
    if next(numbers, 0) == 2:
        return nearest_colour(next(numbers, 0), next(numbers, 0), next(numbers, 0))
    index = next(numbers, 0)
    if index < 16:
        return (BASIC_COLOURS + BRIGHT_COLOURS)[index]
    if index < 232:
        cell = index - 16
        return nearest_colour(CUBE_LEVELS[cell // 36], CUBE_LEVELS[cell // 6 % 6], CUBE_LEVELS[cell % 6])
    level = 8 + 10 * (index - 232)
    return nearest_colour(level, level, level)


def nearest_colour(red: int, green: int, blue: int) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red / 255, green / 255, blue / 255)
    if saturation < 0.2:
        return "grey" if 0.2 < value < 0.8 else ""
    return next(name for name, end in HUES if hue * 360 < end)
