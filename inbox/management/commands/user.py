import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.models import User

from inbox.accounts import access, people
from inbox.management.base import SiteCommand, prepare
from inbox.refusals import Refusal


class Command(SiteCommand):
    help = "Adds a person, or changes their role or password. With no name, lists everyone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?")
        parser.add_argument("--role", type=str.lower, choices=["viewer", "operator"], help="for someone new: viewer")
        parser.add_argument("--remove", action="store_true", help="end all their access; their decisions stay")

    def handle(self, *args: Any, name: str | None, role: str | None, remove: bool, **options: Any) -> str:
        if name is None and (role or remove):
            raise Refusal("Say whom you mean, as in `sessionsite user ada --role operator`.")
        prepare()
        access.owner()
        everyone = User.objects.filter(is_active=True).order_by("username")
        if name is None:
            return "\n".join(f"{user.username}\t{access.role_of(user)}" for user in everyone)
        if remove:
            people.remove(name)
            return f"{name} has no access any more."
        only_role = role and everyone.filter(username__iexact=name.strip()).exists()
        user = people.save(name, role, None if only_role else read_password())
        return f"{user.username} is {'an operator' if user.is_staff else 'a viewer'}."


def read_password() -> str:
    """Never from an argument, which other users of the machine could read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    try:
        password = getpass()
        repeated = getpass("Again: ")
    except (EOFError, KeyboardInterrupt):
        raise Refusal("Nothing was changed.") from None
    if password != repeated:
        raise Refusal("Those two differ; nothing was changed.")
    return password
