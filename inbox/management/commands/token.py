from argparse import ArgumentParser
from typing import Any

from inbox.actions import access
from inbox.management.base import SiteCommand, prepare


class Command(SiteCommand):
    help = "Prints a new API token. It is not shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--role", type=str.lower, choices=["viewer", "operator"], default="operator", help="default: operator"
        )

    def handle(self, *args: Any, role: str, **options: Any) -> str:
        prepare()
        return access.new_token(role)
