"""GIN indexes. PostgreSQL's planner decides whether to start from the words or from the sessions."""

from inbox.fulltext.shared import INDEXES, LETTER, Phrases, Sql, column, unfinished

# PostgreSQL would keep a path or a file name as one word. ASCII only, since its own class holds some scripts' vowels.
PUNCTUATION = "[!-/:-@[-`{-~]+"


def vector(index: str) -> str:
    text = INDEXES[index].format(row="", command="input ->> 'command'")
    words = f"regexp_replace(left({text}, 100000), '{PUNCTUATION}', ' ', 'g')"
    return rf"to_tsvector('simple', regexp_replace({words}, '{LETTER.pattern}', ' \1 ', 'g'))"


def schema(index: str) -> list[str]:
    return [f"CREATE INDEX IF NOT EXISTS entry_{index} ON inbox_entry USING gin (({vector(index)}))"]


def newest(index: str, words: Phrases, sessions: Sql, count: int, filtered: bool) -> list[int]:
    query = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in words) + ":*" * unfinished(words)
    return column(
        f"SELECT id FROM inbox_entry WHERE {vector(index)} @@ to_tsquery('simple', %s)"
        f" AND session_id IN ({sessions[0]}) ORDER BY id DESC LIMIT %s",
        *(query, *sessions[1], count),
    )
