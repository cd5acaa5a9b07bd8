"""The database's own full-text index over entries: FTS5 on SQLite, and a GIN index on PostgreSQL."""

import re
from typing import Any

from django.db import connection, connections

MOST_WORDS = 16


def indexed(row: str, command: str) -> str:
    """What is searched of an entry, as SQL. Text that still streams is left until it ends."""
    return (
        f"CASE WHEN {row}kind = 'call' THEN coalesce({command}, nullif({row}summary, ''))"
        f" WHEN {row}kind IN ('prompt', 'note', 'text', 'error') AND {row}status <> 'running' THEN {row}text END"
    )


def sqlite_columns(row: str) -> tuple[str, str]:
    title = f"CASE WHEN {row}.kind = 'title' THEN {row}.text END"
    return title, indexed(f"{row}.", f"json_extract({row}.input, '$.command')")


def vector(text: str) -> str:
    # PostgreSQL would keep a path or a file name as one word.
    return f"to_tsvector('simple', regexp_replace(left({text}, 100000), '[[:punct:]]+', ' ', 'g'))"


POSTGRES = {
    "title": vector("CASE WHEN kind = 'title' THEN text END"),
    "body": vector(indexed("", "input ->> 'command'")),
}


def install(using: str, **signal: Any) -> None:
    """After every migration, since SQLite drops a table's triggers when Django alters it."""
    database = connections[using]
    if "inbox_entry" not in database.introspection.table_names():
        return
    if database.vendor == "postgresql":
        statements = [
            f"CREATE INDEX IF NOT EXISTS entry_{name} ON inbox_entry USING gin (({sql}))"
            for name, sql in POSTGRES.items()
        ]
    else:
        new, old = ", ".join(sqlite_columns("new")), ", ".join(sqlite_columns("old"))
        add = f"INSERT INTO search (rowid, title, body) SELECT new.id, {new} WHERE coalesce({new}) IS NOT NULL;"
        take = (
            f"INSERT INTO search (search, rowid, title, body) SELECT 'delete', old.id, {old}"
            f" WHERE coalesce({old}) IS NOT NULL;"
        )
        trigger = "CREATE TRIGGER IF NOT EXISTS search_{0} AFTER {0} ON inbox_entry {1} BEGIN {2} END"
        statements = [
            "CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(title, body, content='', columnsize=0)",
            trigger.format("insert", "", add),
            trigger.format("delete", "", take),
            trigger.format("update", f"WHEN coalesce({old}) IS NOT coalesce({new})", take + add),
        ]
    with database.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def phrases(typed: str) -> list[list[str]]:
    """Whatever is typed is valid: only its words count, and those in quotes or joined by punctuation stay in order."""
    found = [re.findall(r"[^\W_]+", chunk)[:MOST_WORDS] for chunk in re.findall(r'"[^"]*"|\S+', typed[:500])]
    return [words for words in found if words][:MOST_WORDS]


def matching(words: list[list[str]], column: str) -> tuple[str, str, str, str]:
    """SQL for entries `e` that hold all these phrases: tables, condition, its parameter, and the id to order by."""
    # The last word may be unfinished. A shorter one would match most of the index.
    prefix = len(words[-1][-1]) >= 3
    if connection.vendor == "postgresql":
        query = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in words) + ":*" * prefix
        wanted = f"SELECT id FROM inbox_entry WHERE {POSTGRES[column]} @@ to_tsquery('simple', %s)"
        return "inbox_entry e", f"e.id IN ({wanted})", query, "e.id"
    query = " ".join(f'"{" ".join(phrase)}"' for phrase in words) + "*" * prefix
    return (
        "search CROSS JOIN inbox_entry e ON e.id = search.rowid",
        "search MATCH %s",
        f"{column}: ({query})",
        "search.rowid",
    )
