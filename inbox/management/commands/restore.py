from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inbox.actions import upkeep
from inbox.management.base import SiteCommand, make_folder, nobody_serving, prepare


class Command(SiteCommand):
    help = "Replaces the database with a backup. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        make_folder()
        with nobody_serving():
            upkeep.restore(file.expanduser())
            prepare()
        return f"Restored {file}."
