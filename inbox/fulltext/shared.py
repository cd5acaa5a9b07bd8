"""What is searched, on either database."""

from typing import Any

from django.db import connection

Phrases = list[list[str]]
Sql = tuple[str, tuple[Any, ...]]

# Each index's text, as SQL over an entry. Text that still streams is left until it ends.
INDEXES = {
    "title": "CASE WHEN {row}kind = 'title' THEN {row}text END",
    "body": (
        "CASE WHEN {row}kind = 'call' THEN coalesce({command}, nullif({row}summary, ''))"
        " WHEN {row}kind IN ('prompt', 'note', 'text', 'error') AND {row}status <> 'running' THEN {row}text END"
    ),
}


def unfinished(words: Phrases) -> bool:
    """Whether the last word stands for all that begin with it. A shorter one would match most of the index.

    It is measured in bytes, since in Chinese or Japanese one character says as much as three letters.
    """
    return len(words[-1][-1].encode()) >= 3


def column(statement: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return [row[0] for row in cursor.fetchall()]
