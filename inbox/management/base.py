"""What our commands share: a data folder that is ready, and errors that are one sentence."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection

from inbox.accounts import revocations
from inbox.management import upgrade
from inbox.management.data_folder import brief, make_folder, unusable_folder
from inbox.management.locks import one_at_a_time
from inbox.models import Site
from inbox.refusals import Refusal
from inbox.store import health


class SiteCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except health.OUTAGES as error:
            raise CommandError(f"The database failed ({brief(error)}); run `sessionsite doctor`.") from None
        except DatabaseError as error:
            if health.is_damage(error):
                raise CommandError(health.DAMAGED) from None
            raise
        finally:
            connection.close()
            if settings.TEAM:
                connection.close_pool()  # type: ignore[attr-defined]


def prepare(static_files: bool = False) -> None:
    """Makes the data folder, and brings the database up to date."""
    make_folder()
    try:
        with one_at_a_time():
            upgrade.migrate()
            Site.objects.get_or_create(id=1)
            revocations.apply_waiting()
            if static_files:
                call_command("collectstatic", interactive=False, verbosity=0)
    except (OSError, DatabaseError) as error:
        if settings.TEAM and isinstance(error, DatabaseError):
            raise CommandError(
                f"Cannot use PostgreSQL ({brief(error)}); check that it runs, and SESSIONSITE_DATABASE_URL."
            ) from None
        raise unusable_folder(error) from None
