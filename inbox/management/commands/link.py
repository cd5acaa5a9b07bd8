from argparse import ArgumentParser
from typing import Any

from inbox.accounts import access
from inbox.management.base import SiteCommand, prepare


class Command(SiteCommand):
    help = "Prints a new sign-in link, which works once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default=access.OWNER, help="whom it signs in (default: owner)")

    def handle(self, *args: Any, user: str, **options: Any) -> str:
        prepare()
        return access.new_link(user)
