"""FTS5 tables, kept by triggers. They are read from the newest entry back, and only as far as a page needs."""

from inbox.queries.fulltext.shared import Phrases, Sql, column, ends_in_prefix, indexed_text

# Prefixes of these lengths are shared by the most words, so each is indexed as a word of its own.
PREFIX_LENGTHS = (3, 4, 5)
MOST_COMPLETIONS = 32
# Search checks text matches against the filters one by one, newest first. Its first round checks at most this many for
# each result wanted.
TRIES = 100
# Listing one session's entries costs about as much as checking this many matches.
TRIES_A_SESSION = 4
LAST_ID = 2**63 - 1
# Combining marks stay in their word, except the variation selector that follows an emoji.
TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* Mn Mc' separators '\ufe0f'"


def json_text(column_name: str, key: str) -> str:
    return f"json_extract({column_name}, '$.{key}')"


def schema(index: str) -> list[str]:
    table = f"search_{index}"
    new = indexed_text(index, "new.", json_text)
    old = indexed_text(index, "old.", json_text)
    add = f"INSERT INTO {table} (rowid, words) SELECT new.id, spaced({new}) WHERE {new} IS NOT NULL;"
    remove = (
        f"INSERT INTO {table} ({table}, rowid, words) SELECT 'delete', old.id, spaced({old}) WHERE {old} IS NOT NULL;"
    )
    trigger = "CREATE TRIGGER {0}_{1} AFTER {1} ON inbox_entry WHEN {2} IS NOT {3} BEGIN {4} END"
    options = f"content='', columnsize=0, prefix='{' '.join(map(str, PREFIX_LENGTHS))}', tokenize=\"{TOKENIZER}\""
    return [
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5(words, {options})",
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {table}_terms USING fts5vocab({table}, instance)",
        # The triggers are replaced, since those of an earlier release may index other text.
        *(f"DROP TRIGGER IF EXISTS {table}_{change}" for change in ("insert", "delete", "update")),
        trigger.format(table, "insert", new, "NULL", add),
        trigger.format(table, "delete", old, "NULL", remove),
        trigger.format(table, "update", old, new, remove + add),
    ]


def completions(index: str, prefix: str) -> list[str]:
    """Some of the indexed words with this prefix. Each step seeks the next word, so no word's uses are read."""
    first_from = f"SELECT term FROM search_{index}_terms WHERE term >= {{}} AND term < %s LIMIT 1".format
    return column(
        f"WITH RECURSIVE found(word) AS (SELECT ({first_from('%s')})"
        f" UNION ALL SELECT ({first_from('word || char(1)')}) FROM found WHERE word IS NOT NULL LIMIT %s)"
        " SELECT word FROM found WHERE word IS NOT NULL",
        *(prefix, prefix + "\U0010ffff", prefix + "\U0010ffff", MOST_COMPLETIONS + 1),
    )


def expression(index: str, words: Phrases) -> str:
    """The FTS5 query for these phrases."""
    *earlier, last = (f'"{" ".join(phrase)}"' for phrase in words)
    if ends_in_prefix(words):
        *lead, prefix = words[-1]
        # For a longer `prefix*`, FTS5 reads every match before it gives the first, so we list the words instead.
        # That needs an ASCII prefix: only there is `lower` sure to agree with the tokenizer.
        listed = prefix.isascii() and len(prefix) not in PREFIX_LENGTHS
        if listed and len(known := completions(index, prefix.lower())) <= MOST_COMPLETIONS:
            last = " OR ".join(f'"{" ".join([*lead, word])}"' for word in known or [prefix])
        else:
            last += "*"
    return " AND ".join([*earlier, f"({last})"])


def newest(index: str, words: Phrases, sessions: Sql, count: int, filtered: bool) -> list[int]:
    """Checks matches against the filters in growing rounds, until listing the sessions' entries would be quicker."""
    query = expression(index, words)
    wanted_sessions, values = sessions
    matches = f"SELECT rowid AS id FROM search_{index} WHERE search_{index} MATCH %s"
    newest_first = "ORDER BY rowid DESC LIMIT"
    its_session = "SELECT session_id FROM inbox_entry WHERE id = tried.id"
    ids: list[int] = []
    # Holds the id of the newest match that is yet to be tried, or nothing once all have been.
    untried = [LAST_ID]
    tries = count * TRIES if filtered else LAST_ID
    while untried:
        # No outer ORDER BY: rows keep the inner query's order, and SQLite would read them all to sort them again.
        ids += column(
            f"SELECT id FROM ({matches} AND rowid <= %s {newest_first} %s) tried"
            f" WHERE EXISTS ({wanted_sessions} AND inbox_session.id = ({its_session})) LIMIT %s",
            *(query, *untried, tries, *values, count - len(ids)),
        )
        if len(ids) == count or not filtered:
            break
        untried = column(f"{matches} AND rowid <= %s {newest_first} 1 OFFSET %s", query, *untried, tries)
        if untried and not column(f"{wanted_sessions} LIMIT 1 OFFSET %s", *values, tries // TRIES_A_SESSION):
            # Few sessions pass the filters, so start from their entries. A `+` keeps SQLite off that column's index.
            return ids + column(
                f"WITH own AS (SELECT id FROM inbox_entry WHERE session_id IN ({wanted_sessions}) AND +id <= %s)"
                f" {matches}"
                " AND rowid BETWEEN (SELECT coalesce(min(id), 0) FROM own) AND (SELECT coalesce(max(id), 0) FROM own)"
                f" AND +rowid IN own {newest_first} %s",
                *(*values, *untried, query, count - len(ids)),
            )
        tries *= 2
    return ids
