"""Loopback ports of a test's own."""

import socket
import threading
from contextlib import suppress

# Below the range that connections draw from, or one could take a port before its server has started.
BLOCKS = range(20_000, 32_000, 100)


def reserve_port():
    """A socket whose port refuses connections, and that nothing else can take until it is closed."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


def own_ports():
    """A port looks free until its server has started. So each process takes whole blocks, by their first UDP port."""
    claims = []
    for first in BLOCKS:
        claims.append(socket.socket(type=socket.SOCK_DGRAM))
        if binds(claims[-1], first):
            yield from range(first, first + BLOCKS.step)


def binds(holder, port):
    with suppress(OSError):
        holder.bind(("127.0.0.1", port))
        return True
    return False


_ports = own_ports()
# Only one thread at a time may advance a generator.
_ports_lock = threading.Lock()


def free_port():
    with _ports_lock:
        for port in _ports:
            with socket.socket() as probe:
                if binds(probe, port):
                    return port
    raise RuntimeError("Every block of ports is taken.")
