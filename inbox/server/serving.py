"""Runs Daphne with the workers beside it, in one process."""

import asyncio
import contextlib
import ctypes
import gc
import ipaddress
import platform
import socket
import sys
import threading
from collections.abc import Callable, Coroutine
from typing import Any

from channels.routing import get_default_application
from django.conf import settings
from django.core.management import CommandError
from django.template.loader import get_template
from django.urls import reverse

from inbox.lib import prices
from inbox.store import waiting

# The most that macOS grants a process.
OPEN_FILES = 10_240
# File descriptors that long polls may not use: they are kept for pages, the database and followed servers.
RESERVED_FILES = 128
# From glibc's malloc.h.
M_ARENA_MAX = -8


def listen(host: str, port: int) -> socket.socket:
    """Takes the port before anything else happens, so that a second start disturbs nothing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # After a restart, every waiting agent connects at once.
        return socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (")[0].lower()
        raise CommandError(f"Cannot listen on {host}:{port} ({cause}); choose another --port or --host.") from None


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        address = ipaddress.ip_address("127.0.0.1" if address.version == 4 else "::1")
    return f"http://{address}:{port}" if address.version == 4 else f"http://[{address}]:{port}"


def raise_open_files_limit() -> int:
    """Returns the limit then in force. macOS starts a process with 256, and each waiting agent takes one."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return sys.maxsize
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return max(soft, wanted)


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and each stays as large as the largest page that it has drawn."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def warm_up() -> None:
    """Does now what the first page would otherwise wait for."""
    reverse("overview")
    for file in (settings.ASSETS / "templates").rglob("*.html"):
        get_template(file.relative_to(settings.ASSETS / "templates").as_posix())


def run(listener: socket.socket, workers: Coroutine[Any, Any, None], ready: Callable[[], None]) -> None:
    from daphne.server import Server, twisted_loop  # installs Twisted's reactor, so not at import

    from inbox.server.bodies import limit_bodies
    from inbox.server.websocket import UnlimitedSending

    class OpenSocketServer(Server):
        """Serves on the socket that `listen` opened."""

        def adopt(self) -> None:
            from twisted.internet import reactor

            limit_bodies(self.http_factory)
            self.ws_factory.protocol = UnlimitedSending
            listener.setblocking(False)
            reactor.adoptStreamPort(listener.fileno(), listener.family, self.http_factory)
            listener.close()
            warm_up()
            # The objects made at start-up are never garbage, and scanning them would stall every live page.
            gc.freeze()
            # A long poll's objects reach the oldest generation before they become garbage, so collect that one often.
            gc.set_threshold(20_000, 4, 1)
            # SQLite gives up the GIL for each row, and a request must not wait 5 ms each time to get it back.
            sys.setswitchinterval(0.0005)
            ready()

    share_one_heap()
    threading.Thread(target=prices.compile_ahead, daemon=True).start()
    waiting.capacity = max(raise_open_files_limit() - RESERVED_FILES, 0)
    # Daphne insists on an endpoint, but the socket is already open.
    server = OpenSocketServer(
        get_default_application(),
        ["adopted"],
        websocket_timeout=-1,
        request_buffer_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1,
    )
    server.endpoints = []
    server.ready_callable = server.adopt
    task = twisted_loop.create_task(workers)
    server.run()
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        twisted_loop.run_until_complete(task)
