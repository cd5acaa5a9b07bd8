"""Loopback ports of a test's own."""

import socket


def reserve_port():
    """A socket whose port refuses connections, and that nothing else can take until it is closed."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


def free_port():
    with reserve_port() as holder:
        return holder.getsockname()[1]
