"""A loopback TCP proxy that stands between Sessionsite and a server, to record requests and to break the line."""

import itertools
import re
import socket
import threading
from contextlib import suppress

from tests.rig.ports import free_port

REQUEST_LINE = re.compile(rb"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) (/\S*) HTTP/1\.[01]\r\n")


class Proxy:
    def __init__(self, target):
        """`target` is an OpenCode or a Site. A Site can follow the proxy as it would the OpenCode."""
        self.target = target
        self.password = getattr(target, "password", None)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.requests = []
        # For each request, [its line, the status that the server answered or None].
        self.exchanges = []
        self._links = set()
        self._listener = None
        self.losing = None
        self._with_the_rest = False
        # If set, it is given each request's line. It returns None, or a `Failure` and whether the server acts first.
        self.failing = None
        self.resume()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.refuse()

    def count(self, pattern):
        """How many of the requests passed on, each like "POST /path?query", match this regular expression."""
        return sum(bool(re.search(pattern, line)) for line in list(self.requests))

    def cut(self):
        """Close every open connection. New ones work."""
        for link in list(self._links):
            link.close()

    def stall(self):
        """Let nothing more through the connections that are open now, as after a laptop's sleep. New ones work."""
        for link in list(self._links):
            link.flowing.clear()

    def refuse(self, *, cut=True):
        """Refuse new connections. Open ones are cut too, or a client's pool would go on using them."""
        if self._listener:
            self._listening.clear()
            self._acceptor.join()
            self._listener.close()
            self._listener = None
        if cut:
            self.cut()

    def lose_response(self, pattern, *, with_the_rest=False):
        """Pass on the next request that matches, but cut its connection in place of the response.

        `with_the_rest` first cuts every other, so that no event stream tells what came of it.
        """
        self.losing, self._with_the_rest = pattern, with_the_rest

    def fail(self, pattern, failure, *, after=False, times=1):
        """Answer the next requests that match with this `Failure`: in the server's place, or `after` it has acted."""
        left = itertools.repeat((failure, after), times)
        self.failing = lambda line: next(left, None) if re.search(pattern, line) else None

    def resume(self):
        """Undo `stall` and `refuse`."""
        for link in list(self._links):
            link.flowing.set()
        if not self._listener:
            self._listener = socket.create_server(("127.0.0.1", self.port))
            # Closing a socket does not wake a thread that is blocked in its accept().
            self._listener.settimeout(0.05)
            self._listening = threading.Event()
            self._listening.set()
            self._acceptor = _in_thread(self._accept)

    def _accept(self):
        while self._listening.is_set():
            try:
                client, _ = self._listener.accept()
            except TimeoutError:
                continue
            try:
                link = _Link(client, socket.create_connection(("127.0.0.1", self.target.port)))
            except OSError:
                client.close()
                continue
            self._links.add(link)
            _in_thread(self._carry, link, link.client, link.server)
            _in_thread(self._carry, link, link.server, link.client)

    def _carry(self, link, source, sink):
        with suppress(OSError):
            while True:
                data = source.recv(65536)
                if source is link.server and link.exchange and data.startswith(b"HTTP/1."):
                    link.exchange[1], link.exchange = int(data.split()[1]), None
                link.flowing.wait()
                if not data or link.closed or (source is link.server and link.doomed):
                    break
                if source is link.server and link.failure:
                    link.answer(link.failure)
                elif source is link.client:
                    self._record(link, data)
                # The client closes a connection that was answered with a failure. Until then, nothing more passes.
                if not link.answered:
                    sink.sendall(data)
        link.close()
        self._links.discard(link)

    def _record(self, link, data):
        # Clients write a request's head in one piece, and never before the previous response.
        if match := REQUEST_LINE.match(data):
            line = b" ".join(match.groups()).decode()
            failing = self.failing
            link.failure, after = (failing and failing(line)) or (None, False)
            if link.failure and not after:
                link.answer(link.failure)
                return
            self.requests.append(line)
            link.exchange = [line, None]
            self.exchanges.append(link.exchange)
            if self.losing and re.search(self.losing, line):
                self.losing, link.doomed = None, True
                for other in self._links - {link} if self._with_the_rest else ():
                    other.close()


class _Link:
    def __init__(self, client, server):
        self.client, self.server = client, server
        self.closed = self.doomed = self.answered = False
        self.exchange = self.failure = None
        self.flowing = threading.Event()
        self.flowing.set()
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def answer(self, failure):
        self.failure, self.answered = None, True
        head = [
            f"HTTP/1.1 {failure.status} Failed",
            f"Content-Type: {failure.content_type}",
            f"Content-Length: {len(failure.body)}",
            "Connection: close",
        ]
        self.client.sendall("\r\n".join(head).encode() + b"\r\n\r\n" + failure.body)

    def close(self):
        self.closed = True
        for end in (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
        self.flowing.set()


def _in_thread(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread
