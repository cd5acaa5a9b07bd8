from argparse import ArgumentParser
from typing import Any

from inbox.lib.summaries import counted
from inbox.management.base import SiteCommand, prepare
from inbox.refusals import Refusal
from inbox.upkeep import pruning


class Command(SiteCommand):
    help = "Removes old transcripts. Sessions, costs, decisions and anything pending stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=90, help="how long a tree must have been still (default 90)")

    def handle(self, *args: Any, days: int, **options: Any) -> str:
        if not 0 <= days <= 36500:
            raise Refusal("--days is a number from 0 to 36500.")
        prepare()
        sessions, entries = pruning.prune(days)
        return f"Pruned {counted(sessions, 'transcript')}, of {entries:,} entries."
