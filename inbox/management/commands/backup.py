from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from inbox.management.base import SiteCommand
from inbox.management.data_folder import make_folder
from inbox.upkeep import backups


class Command(SiteCommand):
    help = "Copies the whole database to a new file, and prints its name. It is safe while the site serves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", default=".", type=Path, help="a new file, or a folder (default: here)")

    def handle(self, *args: Any, path: Path, **options: Any) -> str:
        make_folder()  # no migration: a backup made before an upgrade must be of the old database
        path = path.expanduser()
        file = path / f"sessionsite-{datetime.now():%Y%m%d-%H%M%S}.backup" if path.is_dir() else path
        backups.backup(file)
        return str(file)
