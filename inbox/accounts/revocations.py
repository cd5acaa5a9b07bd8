"""Keeps revoked credentials revoked through a restore.

A restore carries revoked credentials, and each person's role and password, from the database to the backup that
replaces it. They wait in a file meanwhile. Every command applies that file when it opens the database, so a restore
that is cut off revives nothing either.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import is_password_usable, make_password
from django.contrib.auth.models import User
from django.db import DatabaseError, connection

from inbox.accounts import access
from inbox.models import Token
from inbox.refusals import Refusal
from inbox.store import health
from inbox.store.batch import writing

Rows = list[dict[str, Any]]


def waiting_file() -> Path:
    return settings.DATA / "revocations.json"


@contextmanager
def set_aside() -> Iterator[bool]:
    """Saves the revocations, for a block that replaces the database. Yields whether they could be read."""
    file = waiting_file()
    # An existing file is from a restore that was cut off, and may hold revocations that the database has lost.
    is_new = not file.exists()
    if is_new:
        partial = file.with_suffix(".partial")
        try:
            partial.write_text(json.dumps(read_current()))
            partial.rename(file)
        except OSError as error:
            raise Refusal(f"Cannot write {file} ({error.strerror}); make room in {settings.DATA}.") from None
    try:
        yield json.loads(file.read_text()) is not None
    except Refusal:
        if is_new:
            file.unlink()
        raise


def read_current() -> dict[str, Rows] | None:
    """None if the database is too damaged. It may be of any version, so only columns that all have are read."""
    try:
        if Token._meta.db_table not in connection.introspection.table_names():
            return {"people": [], "revoked": []}
        people = User.objects.values("username", "password", "is_active", "is_staff")
        revoked = Token.objects.filter(revoked_at__gt=0).order_by("id")
        return {
            "people": [dict(person) for person in people],
            "revoked": [
                dict(token)
                for token in revoked.values("hash", "kind", "role", "created_at", "revoked_at", "user__username")
            ],
        }
    except DatabaseError as error:
        if health.is_damage(error):
            return None
        raise


def apply_waiting() -> None:
    file = waiting_file()
    if not file.exists():
        return
    carried = json.loads(file.read_text())
    with writing() as batch:
        if carried is None:
            access.revoke_all(batch, Token.objects.all())
            User.objects.update(password=make_password(None))
        else:
            keep_people(carried["people"])
            keep_revoked(carried["revoked"])
    file.unlink()


def keep_people(people: Rows) -> None:
    for person in people:
        user = User.objects.filter(username__iexact=person["username"]).first() or User(**person)
        user.is_active = person["is_active"]
        user.is_staff = person["is_staff"]
        # A new site's owner has no password. That must not overwrite the owner's password from the backup.
        if user.username != access.OWNER or is_password_usable(person["password"]):
            user.password = person["password"]
        user.save()


def keep_revoked(revoked: Rows) -> None:
    """Also adds the revoked tokens that the backup lacks, since a later restore may be of a backup that has them."""
    users = {user.username: user for user in User.objects.all()}
    tokens = [Token(user=users.get(row.pop("user__username")), **row) for row in revoked]
    Token.objects.bulk_create(
        tokens, batch_size=500, update_conflicts=True, unique_fields=["hash"], update_fields=["revoked_at"]
    )
