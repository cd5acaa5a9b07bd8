"""GIN indexes. PostgreSQL's planner decides whether to start from the words or from the sessions."""

from zlib import crc32

from inbox.queries.fulltext.shared import LETTER, Phrases, Sql, column, ends_in_prefix, indexed_text

# PostgreSQL would keep a path or a file name as one word. ASCII only: `[:punct:]` holds some scripts' vowels.
PUNCTUATION = "[!-/:-@[-`{-~]+"


def unaccented(text: str) -> str:
    """SQL for the text without accents on Latin letters. Not every user may create the extension `unaccent`."""
    return rf"normalize(regexp_replace(normalize({text}, NFD), '([A-Za-z])[\u0300-\u036f]+', '\1', 'g'), NFC)"


def json_text(column_name: str, key: str) -> str:
    return f"{column_name} ->> '{key}'"


def vector(index: str) -> str:
    text = indexed_text(index, "", json_text)
    plain = unaccented(f"left({text}, 100000)")
    words = f"regexp_replace({plain}, '{PUNCTUATION}', ' ', 'g')"
    return rf"to_tsvector('simple', regexp_replace({words}, '{LETTER.pattern}', ' \1 ', 'g'))"


def schema(index: str) -> list[str]:
    """An index serves only the very expression that it was made for, so its name holds a checksum of that."""
    name = f"entry_{index}_{crc32(vector(index).encode()):08x}"
    outdated = column(
        "SELECT indexrelid::regclass::text FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid"
        " WHERE indrelid = 'inbox_entry'::regclass AND relname ~ %s AND relname <> %s",
        f"^entry_{index}(_[0-9a-f]{{8}})?$",
        name,
    )
    create = f"CREATE INDEX IF NOT EXISTS {name} ON inbox_entry USING gin (({vector(index)}))"
    return [create, *(f"DROP INDEX {old}" for old in outdated)]


def newest(index: str, words: Phrases, sessions: Sql, count: int, filtered: bool) -> list[int]:
    query = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in words) + ":*" * ends_in_prefix(words)
    return column(
        f"SELECT id FROM inbox_entry WHERE {vector(index)} @@ to_tsquery('simple', {unaccented('%s')})"
        f" AND session_id IN ({sessions[0]}) ORDER BY id DESC LIMIT %s",
        *(query, *sessions[1], count),
    )
