from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inbox.accounts import revocations
from inbox.management.base import SiteCommand, prepare
from inbox.management.data_folder import make_folder
from inbox.management.locks import nobody_serving, one_at_a_time
from inbox.upkeep import backups

ALL_ACCESS_ENDED = (
    "The old database was too damaged to tell what had been revoked, so every sign-in, token and password has been "
    "ended. Make new ones with `sessionsite link`, `sessionsite token` and `sessionsite user`."
)


class Command(SiteCommand):
    help = "Replaces the database with a backup. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        make_folder()
        file = file.expanduser()
        with nobody_serving():
            backups.check(file)
            with one_at_a_time(), revocations.set_aside() as revocations_known:
                backups.restore(file)
            prepare()
        return f"Restored {file}." if revocations_known else f"Restored {file}. {ALL_ACCESS_ENDED}"
