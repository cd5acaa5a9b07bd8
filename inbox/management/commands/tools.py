from argparse import ArgumentParser
from typing import Any

from inbox.management.base import SiteCommand, prepare
from inbox.talk import tool_access


class Command(SiteCommand):
    help = "Gives the agents the tools to ask, answer and report to each other, or takes them away."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("state", type=str.lower, choices=["on", "off"])

    def handle(self, *args: Any, state: str, **options: Any) -> str:
        prepare()
        return tool_access.switch(state == "on")
