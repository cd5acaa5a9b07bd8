from argparse import ArgumentParser
from typing import Any

from inbox.accounts import access
from inbox.management.base import SiteCommand, prepare
from inbox.models import Token
from inbox.refusals import Refusal
from inbox.sync import agents


class Command(SiteCommand):
    help = "Prints a new API token. It is not shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--role", type=str.lower, choices=Token.Role.values, help="default: its person's")
        parser.add_argument("--user", default=access.OWNER, help="in whose name it acts (default: owner)")
        parser.add_argument("--project", default="", help="for an agent: its project's folder, or its name")

    def handle(self, *args: Any, role: str | None, user: str, project: str, **options: Any) -> str:
        if project and role != Token.Role.AGENT:
            raise Refusal("Only an agent's token is limited to a project; add --role agent, or leave --project out.")
        if role == Token.Role.AGENT and user != access.OWNER:
            raise Refusal("An agent's token acts in no person's name; leave --user out.")
        prepare()
        return agents.new_token(project) if role == Token.Role.AGENT else access.new_token(role, user)
