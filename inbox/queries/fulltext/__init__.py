"""The database's own full-text indexes: one over sessions' titles, and one over the other entries."""

import re
import unicodedata
from typing import Any

from django.db import connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet

from inbox.queries.fulltext import postgresql, sqlite
from inbox.queries.fulltext.shared import INDEXES, Phrases, spaced

MOST_WORDS = 16
VENDORS = {"postgresql": postgresql, "sqlite": sqlite}


def install(using: str, **signal: Any) -> None:
    """Makes or updates the indexes after migrating, since SQLite loses a table's triggers if Django copies it."""
    database = connections[using]
    if "inbox_entry" in database.introspection.table_names():
        with database.cursor() as cursor:
            for index in INDEXES:
                for statement in VENDORS[database.vendor].schema(index):
                    cursor.execute(statement)


def prepare(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """SQLite has no regular expressions of its own, so its triggers call ours."""
    if connection.vendor == "sqlite":
        connection.connection.create_function("spaced", 1, lambda text: spaced(str(text)), deterministic=True)


def words_of(text: str) -> list[str]:
    """Combining marks stay in their word, since the vowels of Hindi and Thai are such marks."""
    plain = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text)
    return [word for word in unicodedata.normalize("NFC", plain).split() if re.search(r"\w", word)]


def phrases(typed: str) -> Phrases:
    """Whatever is typed is valid: only its words count, and those in quotes or joined by punctuation stay in order."""
    found = [words_of(chunk)[:MOST_WORDS] for chunk in re.findall(r'"[^"]*"|\S+', typed[:500])]
    return [words for words in found if words][:MOST_WORDS]


def newest(words: Phrases, sessions: QuerySet, count: int, filtered: bool) -> list[int]:
    """The ids of these sessions' entries that hold every phrase: titles first, and then the newest."""
    ids: list[int] = []
    words = [spaced(" ".join(phrase)).split() for phrase in words]
    within = sessions.values("id").query.sql_with_params()
    for index in INDEXES:
        if words and len(ids) < count:
            ids += VENDORS[connection.vendor].newest(index, words, within, count - len(ids), filtered)
    return ids
