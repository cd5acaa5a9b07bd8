"""Writes inbox/store/new_database.sql, from what the migrations make of an empty database."""

import sqlite3
from contextlib import closing

from inbox.store.schema import NEW_DATABASE
from tests.rig.site import Site


def statements(site):
    """Those that make the site's tables and record its migrations. The search index is installed separately."""
    with closing(sqlite3.connect(site.data / "sessionsite.sqlite3")) as database:
        ours = "name NOT LIKE 'sqlite_%' AND name NOT LIKE 'search_%'"
        # In the order of their making, by which SQLite chooses between two equally good indexes.
        made = [sql for (sql,) in database.execute(f"SELECT sql FROM sqlite_master WHERE {ours} ORDER BY rowid")]
        applied = database.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall()
    record = "INSERT INTO django_migrations (app, name, applied) VALUES ('{}', '{}', datetime())"
    return made + [record.format(*migration) for migration in applied]


def after_migrating():
    site = Site()
    try:
        return statements(site.migrate())
    finally:
        site.close()


if __name__ == "__main__":
    NEW_DATABASE.write_text("".join(f"{statement};\n" for statement in after_migrating()))
