"""Brings the database up to date, and tells the person who waits what is being done."""

import sys

from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState

from inbox.queries import fulltext
from inbox.store import schema

TOO_NEW = (
    "A newer version of Sessionsite has used this database; "
    "upgrade to that version, or run `sessionsite restore` on a backup from before it."
)
STARTING = "Upgrading the database. If this is interrupted, it carries on at the next start."
SEARCH_STEP = "Updating the search index"
FINISHED = "The database is up to date."


def migrate() -> None:
    is_new = schema.is_empty_sqlite()
    if is_new:
        with transaction.atomic():
            schema.create_tables()
            fulltext.install(connection.alias)
    executor = Executor()
    executor.is_new_database |= is_new
    if schema.is_newer(executor.loader.applied_migrations):
        raise CommandError(TOO_NEW)
    executor.run()


class Executor(MigrationExecutor):
    """A migration that has a `step` attribute is announced by it. Give one to each that reads a large table."""

    def __init__(self) -> None:
        super().__init__(connection)
        self.targets = self.loader.graph.leaf_nodes()
        self.pending = [migration for migration, _ in self.migration_plan(self.targets)]
        self.steps = [migration.step for migration in self.pending if hasattr(migration, "step")] + [SEARCH_STEP]
        self.is_new_database = not any(app == schema.APP for app, _ in self.loader.applied_migrations)

    def run(self) -> None:
        if self.pending:
            self.say(STARTING)
            self.migrate(self.targets)
            self.say(FINISHED)

    def apply_migration(
        self, state: ProjectState, migration: Migration, fake: bool = False, fake_initial: bool = False
    ) -> ProjectState:
        if hasattr(migration, "step"):
            self.announce(migration.step)
        # Django records some migrations only after their commit, and a kill in between would have them run twice.
        # SQLite cannot turn its foreign keys off inside a transaction, so that comes first.
        with connection.constraint_checks_disabled(), transaction.atomic():
            state = super().apply_migration(state, migration, fake, fake_initial)
            self.pending.remove(migration)
            # In the last migration's transaction, so that no database is up to date without its search index.
            if not self.pending:
                self.announce(SEARCH_STEP)
                fulltext.install(connection.alias)
        return state

    def announce(self, step: str) -> None:
        self.say(f"  Step {self.steps.index(step) + 1} of {len(self.steps)}: {step}")

    def say(self, line: str) -> None:
        """On standard error, since scripts read a token or a link from standard output."""
        if not self.is_new_database:
            print(line, file=sys.stderr, flush=True)
