import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from inbox import sources
from inbox.demo import simulation
from inbox.management.commands import serve
from inbox.sync import agents, folders


class Command(serve.Command):
    help = "Serves the site with simulated agents and throw-away data. It looks for no server."
    discovers = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_address_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.THROW_AWAY:
            raise CommandError("The demo would write to your real data; run it as `sessionsite demo`.")
        super().handle(*args, **options)

    def started(self, local_url: str) -> None:
        def play() -> None:
            for kind in sources.FOLDER_KINDS:
                kind.write_sample(kind.usual_folder())
                folders.found(kind, kind.usual_folder().as_uri())
            tokens = [agents.new_token(project, "Simulated agents") for project in ("shop", "billing")]
            simulation.play(local_url, *tokens)

        threading.Thread(target=play, daemon=True).start()
