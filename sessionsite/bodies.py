"""Daphne stores a request's whole body before any of our code sees it, whoever sent it and however large."""

import json
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest

from inbox import limits
from inbox.web.errors import TOO_BIG


class BoundedRequest(WebRequest):
    received = 0

    def handleContentChunk(self, data: bytes) -> None:
        # The rest is read and dropped: a client that is cut off while sending never sees the reason.
        self.received += len(data)
        if self.received <= limits.BODY_BYTES:
            super().handleContentChunk(data)

    def process(self) -> Any:
        if self.received <= limits.BODY_BYTES:
            return super().process()
        self.setResponseCode(413)
        self.setHeader(b"Content-Type", b"application/json")
        self.write(json.dumps({"detail": TOO_BIG}).encode())
        self.finish()
        return None


def limit_bodies(factory: HTTPFactory) -> None:
    build = factory.buildProtocol

    def build_bounded(address: Any) -> Any:
        protocol = build(address)
        protocol.requestFactory = BoundedRequest
        return protocol

    factory.buildProtocol = build_bounded
