"""What is searched, on either database."""

import re
from collections.abc import Callable
from typing import Any

from django.db import connection

from inbox.sources import arguments

Phrases = list[list[str]]
Sql = tuple[str, tuple[Any, ...]]

# Each index's text, as SQL over an entry. Text that still streams is left until it ends. What was undone is left out.
INDEXES = {
    "title": "CASE WHEN {row}kind = 'title' THEN {row}text END",
    "body": (
        "CASE WHEN {row}undo <> '' THEN NULL"
        " WHEN {row}kind = 'call' THEN coalesce({command}, nullif({row}summary, ''))"
        " WHEN {row}kind IN ('prompt', 'note', 'text', 'error') AND {row}status <> 'running'"
        " THEN coalesce(nullif({row}summary, ''), {row}text) END"
    ),
}
# These scripts run words or their particles together, so each letter, with its marks, is indexed as a word.
HAN = "\u3005\u3400-\u9fff\U00020000-\U0003ffff"
KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
THAI = "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46"
THAI_MARKS = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e"
UNSPACED = f"[{HAN}{KANA}{HANGUL}{THAI}]"
LETTER = re.compile(f"({UNSPACED}[{THAI_MARKS}]*)")


def indexed_text(index: str, row: str, json_text: Callable[[str, str], str]) -> str:
    """SQL for the text that an index holds of an entry. `json_text` gives the SQL for one key of a JSON column.

    The command is that of `Entry.command`. A row with no description must keep the text that version 0.1.0 indexed:
    SQLite can remove a row from its index only when given that same text.
    """
    described = json_text(f"{row}description", "command")
    guessed = json_text(f"{row}input", arguments.COMMAND)
    command = f"CASE WHEN {row}description = '{{}}' THEN {guessed} ELSE {described} END"
    return INDEXES[index].format(row=row, command=command)


def spaced(text: str) -> str:
    """Puts spaces around each letter of a script that has none between its words."""
    return text if text.isascii() else LETTER.sub(r" \1 ", text)


def ends_in_prefix(words: Phrases) -> bool:
    """Whether the last word also matches words that begin with it. One or two letters would match most of the index."""
    return len(words[-1][-1]) >= 3


def column(statement: str, *values: Any) -> list[Any]:
    """Runs the statement, and returns the first column of its rows."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return [row[0] for row in cursor.fetchall()]
