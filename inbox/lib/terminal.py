"""What a terminal would have left of a program's output.

Only colour, emphasis and the redrawing of recent lines are followed. Every other escape code is dropped.

No light library does this. ansi2html ignores a carriage return, passes a window title's code through, and follows
those that conceal text or make links. Rich loses each line that ends in CRLF, and moves no cursor. pyte needs a screen
of a fixed size, and takes about seven times as long.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from inbox.lib.summaries import CUT
from inbox.lib.terminal_styles import PLAIN, Style, restyled

CONTROL = re.compile(
    r"\x1b\[(?P<parameters>[0-?]*)[ -/]*(?P<command>[@-~])?"
    # A title, a link or data for a device. One that never ends takes only the rest of its line.
    r"|\x1b[\]PX^_][^\x07\x1b\n]*"
    r"|\x1b[ -/]*[0-~]?"
    r"|[\x00-\x08\x0a-\x1f\x7f-\x9f]"
)
CODE = re.compile(r"[\x1b\r\x08]")
# What is left of an escape code whose start was cut off.
END_OF_CODE = re.compile(r"\A(?:\[?[\d;:]*[mK]|[^\x1b\x07\n]*(?:\x07|\x1b\\))")
# Bounds on the work that one code can cause: a row's length, and how far the cursor reaches up and to the right.
ROW_LENGTH = 2000
SCREEN_HEIGHT = 100
SCREEN_WIDTH = 200

Run = tuple[Style, str]


@dataclass(slots=True)
class Row:
    text: str
    # One for each character of the text.
    styles: list[Style]
    continues: bool = False

    def put(self, column: int, text: str, style: Style) -> None:
        gap = max(column - len(self.text), 0)
        end = column + len(text)
        self.text = self.text[:column] + " " * gap + text + self.text[end:]
        self.styles[column:end] = [PLAIN] * gap + [style] * len(text)

    def erase_from(self, column: int) -> None:
        self.text = self.text[:column]
        del self.styles[column:]

    def runs(self) -> Iterator[Run]:
        start = 0
        for style, cells in groupby(self.styles):
            end = start + len(list(cells))
            yield style, self.text[start:end]
            start = end


class Screen:
    def __init__(self) -> None:
        self.rows = [Row("", [])]
        self.row = 0
        self.column = 0
        self.style = PLAIN

    def feed(self, output: str) -> None:
        start = 0
        for control in CONTROL.finditer(output):
            self.write(output[start : control.start()])
            self.obey(control)
            start = control.end()
        self.write(output[start:])

    def write(self, text: str) -> None:
        start = 0
        while start < len(text):
            if self.column >= ROW_LENGTH:
                self.rows[self.row].continues = True
                self.next_row()
            piece = text[start : start + ROW_LENGTH - self.column]
            self.rows[self.row].put(self.column, piece, self.style)
            self.column += len(piece)
            start += len(piece)

    def next_row(self) -> None:
        self.row += 1
        self.column = 0
        if self.row == len(self.rows):
            self.rows.append(Row("", []))

    def obey(self, control: re.Match[str]) -> None:
        parameters = control["parameters"]
        if control[0] == "\n":
            self.next_row()
        elif control[0] == "\r":
            self.column = 0
        elif control[0] == "\b":
            self.column = max(self.column - 1, 0)
        elif control["command"] == "m":
            self.style = restyled(self.style, parameters[:100])
        elif control["command"] and re.fullmatch(r"\d{0,4}", parameters):
            self.erase(control["command"], int(parameters or 0))
            self.move(control["command"], int(parameters or 0) or 1)

    def erase(self, command: str, mode: int) -> None:
        """Clearing the whole screen is not followed: a terminal keeps that text in its scrollback."""
        row = self.rows[self.row]
        match command, mode:
            case "K", 0:
                row.erase_from(self.column)
            case "K", 1:
                row.put(0, " " * min(self.column + 1, len(row.text)), PLAIN)
            case "K", 2:
                row.erase_from(0)
            case "J", 0:
                row.erase_from(self.column)
                del self.rows[self.row + 1 :]

    def move(self, command: str, count: int) -> None:
        if command in "AF":
            self.row = max(self.row - count, len(self.rows) - SCREEN_HEIGHT, 0)
        if command in "BE":
            self.row = min(self.row + count, len(self.rows) - 1)
        if command in "EF":
            self.column = 0
        if command == "C":
            self.column = max(min(self.column + count, SCREEN_WIDTH), self.column)
        if command == "D":
            self.column = max(self.column - count, 0)
        if command == "G":
            self.column = min(count - 1, SCREEN_WIDTH)

    def lines(self) -> list[list[Run]]:
        lines: list[list[Run]] = [[]]
        for row in self.rows:
            lines[-1] += row.runs()
            if not row.continues:
                lines.append([])
        return lines


def has_codes(output: str) -> bool:
    return CODE.search(output) is not None


def lines(output: str) -> list[list[Run]]:
    """Each line, as runs of text in one style. Empty lines at the end are left out."""
    head, cut, tail = output.partition(CUT)
    found = lines_of_piece(head)
    if cut:
        found += [[]] if found else []
        found += [[(Style(dim=True), CUT.strip())], []]
        found += lines_of_piece(END_OF_CODE.sub("", tail) if "\x1b" in output else tail)
    return found


def lines_of_piece(output: str) -> list[list[Run]]:
    screen = Screen()
    screen.feed(output)
    found = screen.lines()
    while found and not found[-1]:
        found.pop()
    return found


def without_codes(text: str) -> str:
    """Drops the escape codes, and follows none of them."""
    return CONTROL.sub(lambda control: "\n" if control[0] == "\n" else "", text) if "\x1b" in text else text
