"""Daphne stores a request's whole body before any of our code sees it, whoever sent it and however large."""

import json
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest

from inbox import limits
from inbox.web.errors import TOO_BIG

REASON = json.dumps({"detail": TOO_BIG})
REFUSAL = (
    "HTTP/1.1 413 Content Too Large\r\nConnection: close\r\n"
    f"Content-Type: application/json\r\nContent-Length: {len(REASON)}\r\n\r\n{REASON}"
).encode()


class BoundedRequest(WebRequest):
    """Refuses at once, but reads and drops the rest: a client that is cut off while sending never sees the reason."""

    received = 0
    refused = False

    def accept_size(self, size: int) -> bool:
        """Sends the refusal the first time that the size passes the limit."""
        if size > limits.BODY_BYTES and not self.refused:
            self.refused = True
            self.channel.write(REFUSAL)
        return not self.refused

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self.accept_size(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if self.accept_size(self.received):
            super().handleContentChunk(data)

    def process(self) -> Any:
        return self.channel.loseConnection() if self.refused else super().process()


def limit_bodies(factory: HTTPFactory) -> None:
    build = factory.buildProtocol

    def build_bounded(address: Any) -> Any:
        protocol = build(address)
        protocol.requestFactory = BoundedRequest
        return protocol

    factory.buildProtocol = build_bounded
