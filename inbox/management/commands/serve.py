import socket
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from inbox import sources
from inbox.accounts import access
from inbox.lib import addresses
from inbox.management.base import SiteCommand, prepare
from inbox.management.data_folder import make_folder
from inbox.management.locks import sole_site
from inbox.server import serving
from inbox.sync import servers
from inbox.workers.supervisor import supervise

LOOPBACK = "127.0.0.1"
# Several kinds may share one flag.
KINDS_BY_FLAG = {kind.flag.name: kind for kind in sources.FOLLOWED_KINDS}


def flagged(kind: sources.FollowedKind, typed: str) -> servers.Named:
    flag = kind.flag
    try:
        url = kind.url_of(typed)
    except ValueError as error:
        raise CommandError(f"--{flag.name}: {error}") from None
    address = sources.Address(
        url, *(getattr(settings, name, "") for name in (flag.password_setting, flag.username_setting))
    )
    return servers.Named(address, kind.key if isinstance(kind, sources.FolderKind) else "")


class Command(SiteCommand):
    help = f"Serves the site and follows your {sources.PROGRAM_NAMES} sessions."
    discovers = True

    def add_address_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=LOOPBACK, help=f"the address to listen on (default {LOOPBACK})")
        parser.add_argument("--port", type=int, default=8470, help="the port to listen on (default 8470)")
        parser.add_argument("--no-browser", action="store_true", help="print the sign-in link without opening it")

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_address_arguments(parser)
        for name, kind in KINDS_BY_FLAG.items():
            parser.add_argument(
                f"--{name}",
                action="append",
                default=[],
                metavar=kind.flag_value,
                help=f"follow this {kind.source_class.name}, and look for no other agent",
            )

    def handle(self, *args: Any, host: str, port: int, no_browser: bool, **options: Any) -> None:
        named = [flagged(kind, typed) for name, kind in KINDS_BY_FLAG.items() for typed in options.get(name, ())]
        # A blank host falls back to loopback, since a socket would take it to mean every network.
        listener = serving.listen(host.strip().strip("[]") or LOOPBACK, port)
        make_folder()
        with sole_site():
            prepare(static_files=True)
            self.serve(listener, host, named, no_browser)

    def serve(self, listener: socket.socket, host: str, named: list[servers.Named], no_browser: bool) -> None:
        local_url = serving.local_url(listener)
        settings.ALLOWED_HOSTS += [addresses.host(local_url), host.strip(), socket.gethostname()]
        servers.start(local_url, named)
        link = access.new_link()
        connection.close()

        def ready() -> None:
            self.stdout.write(f"Sessionsite is running. Sign in with this link, which works once:\n\n  {link}\n\n")
            self.stdout.flush()
            self.started(local_url)
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

        serving.run(listener, supervise(local_url, discovery=self.discovers and not named), ready)

    def started(self, local_url: str) -> None:
        """Called once the site answers."""
