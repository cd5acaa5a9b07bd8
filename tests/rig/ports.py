"""Loopback ports of a test's own."""

import itertools
import secrets
import socket
from contextlib import suppress

# Below the range that connections draw from, or one could take a port before its server has started.
PORTS = range(20_000, 32_000)
_turns = itertools.count(secrets.randbelow(len(PORTS)))


def reserve_port():
    """A socket whose port refuses connections, and that nothing else can take until it is closed."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


def free_port():
    while True:
        port = PORTS[next(_turns) % len(PORTS)]
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port
