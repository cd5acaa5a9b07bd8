"""Whether this version can use a database, judged by the migrations that were applied to it."""

from collections.abc import Iterable

from django.db.migrations.loader import MigrationLoader

APP = "inbox"


def is_newer(applied: Iterable[tuple[str, str]]) -> bool:
    """Whether a migration was applied that this version does not have. Each is an app's label and a name."""
    known = MigrationLoader(None).disk_migrations
    return any(app == APP and (app, name) not in known for app, name in applied)
