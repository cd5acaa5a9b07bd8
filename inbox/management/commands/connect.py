from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from inbox import sources
from inbox.management.base import SiteCommand, prepare
from inbox.models import Server
from inbox.sync import folders

KINDS = {kind.flag.name: kind for kind in sources.FOLDER_KINDS if kind.connector}


class Command(SiteCommand):
    help = "Lets you answer, write to and stop an agent's sessions from here, by adding a plugin to its folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("agent", type=lambda typed: typed.strip().lower(), choices=KINDS)

    def handle(self, *args: Any, agent: str, **options: Any) -> None:
        prepare()
        self.change(KINDS[agent])

    def change(self, kind: sources.FolderKind) -> None:
        followed = Server.objects.filter(kind=kind.key, followed=True)
        if not followed:
            raise CommandError(
                f"No {kind.label} folder is followed. Follow it on the Servers page, or run"
                f" `sessionsite --{kind.flag.name} DIR`, and then connect it."
            )
        for server in followed:
            folders.set_connected(server, True)
            self.stdout.write(f"Connected {kind.label} in {server.place}. {server.connecting_effect}")
