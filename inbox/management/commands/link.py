from typing import Any

from inbox.actions import access
from inbox.management.base import SiteCommand, prepare


class Command(SiteCommand):
    help = "Prints a new sign-in link, which works once."

    def handle(self, *args: Any, **options: Any) -> str:
        prepare()
        return access.new_link()
