"""Reads a unified diff leniently: a line that is no part of the format is kept, to be shown as it is."""

import re
from dataclasses import dataclass, field

HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
FILE_STARTS = ("Index: ", "diff ")
ORDINARY_MODES = ("new file mode 100644", "deleted file mode 100644")
IGNORED = (*FILE_STARTS, *ORDINARY_MODES, "====", "index ", "\\ ")
# Git's own words, or a NUL, which is stored as its symbol.
BINARY = re.compile("^Binary files .* differ$|^GIT binary patch$|[\0\u2400]", re.MULTILINE)


@dataclass
class Line:
    sign: str  # "+", "-", " ", or "@" for anything else
    number: int | str
    text: str
    changed: range = range(0)


@dataclass
class FileDiff:
    # A path is empty if the file is missing on that side, or if the diff does not name it.
    old_path: str = ""
    new_path: str = ""
    was_empty: bool = False
    lines: list[Line] = field(default_factory=list)
    raw_lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.raw_lines) + "\n"


def parse(diff: str) -> list[FileDiff]:
    files = [FileDiff()]
    old = new = old_left = new_left = 0
    has_heading = False
    for text in diff.removesuffix("\n").split("\n"):
        sign = text[:1] or " "
        # Within a hunk, "--- x" is a removed line and not a heading.
        in_hunk = (old_left > 0 or new_left > 0) and sign in "+- "
        if not in_hunk and starts_next_file(text, files[-1], has_heading):
            files.append(FileDiff())
            has_heading = False
        file = files[-1]
        file.raw_lines.append(text)
        if in_hunk:
            file.lines.append(Line(sign, old if sign == "-" else new, text[1:].removesuffix("\r")))
            if sign != "+":
                old += 1
                old_left -= 1
            if sign != "-":
                new += 1
                new_left -= 1
        elif hunk := HUNK.match(text):
            old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
            file.was_empty = old == old_left == 0 and not any(line.number for line in file.lines[-1:])
            if file.lines:
                file.lines.append(Line("@", "", "⋯"))
        elif text.startswith("--- "):
            file.old_path = path_in(text)
        elif text.startswith("+++ "):
            name_new_path(file, path_in(text))
            has_heading = True
        elif text and not text.startswith(IGNORED):
            file.lines.append(Line(sign, "", text[1:]) if sign in "+- " else Line("@", "", text))
    return [file for file in files if file.lines or file.old_path or file.new_path]


def starts_next_file(text: str, current: FileDiff, has_heading: bool) -> bool:
    if text.startswith(FILE_STARTS):
        return has_heading or bool(current.lines)
    return has_heading and text.startswith(("--- ", "+++ "))


def path_in(heading: str) -> str:
    path = heading[4:].partition("\t")[0].removesuffix("\r")
    return "" if path == "/dev/null" else path


def name_new_path(file: FileDiff, path: str) -> None:
    """Git puts `a/` and `b/` before its paths."""
    old_is_gits = file.old_path.startswith("a/") or not file.old_path
    new_is_gits = path.startswith("b/") or not path
    if old_is_gits and new_is_gits:
        file.old_path, path = file.old_path[2:], path[2:]
    file.new_path = path


def of_new_file(content: str) -> str:
    lines = content.removesuffix("\n").split("\n") if content else []
    return f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def is_binary(diff: str) -> bool:
    return BINARY.search(diff) is not None
