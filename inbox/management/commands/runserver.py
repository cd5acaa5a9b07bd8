from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from inbox.management.commands import serve


class Command(serve.Command):
    help = "The same as serve: without its workers the site would follow nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("addrport", nargs="?", default="", help="a port, or address:port")

    def handle(self, *args: Any, **options: Any) -> None:
        host, _, port = options["addrport"].rpartition(":")
        if port and not port.isdecimal():
            raise CommandError(f"“{port}” is not a port; write it like 8470 or 127.0.0.1:8470.")
        chosen = {"host": host or options["host"], "port": int(port) if port else options["port"]}
        super().handle(*args, **options | chosen)
