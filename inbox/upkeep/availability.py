"""Checks that the database can be written to."""

import shutil

from django.conf import settings
from django.db import transaction

from inbox.models import Site
from inbox.store import health
from inbox.store.batch import writing

LEAST_FREE_BYTES = 2**20


def check() -> None:
    """Finds a locked database or a full disk before a person's click does."""
    if shutil.disk_usage(settings.DATA).free < LEAST_FREE_BYTES and not settings.TEAM:
        health.fail("disk", health.DISK_FULL)
    else:
        health.clear("disk")
    if "database" in health.problems:
        # Only a write that succeeds clears the problem.
        with writing():
            return
    with transaction.atomic():
        list(Site.objects.select_for_update().values_list("id"))
