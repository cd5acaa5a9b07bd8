"""Daphne has one size limit, 1 MiB, for the messages of a websocket in both directions."""

from typing import Any

from daphne.ws_protocol import WebSocketProtocol


class UnlimitedSending(WebSocketProtocol):
    """Keeps the limit on what a browser sends. What we send is as large as the part of the page that changed."""

    maxMessagePayloadSize: int

    def sendMessage(self, *args: Any, **kwargs: Any) -> None:
        incoming_limit = self.maxMessagePayloadSize
        self.maxMessagePayloadSize = 0
        try:
            super().sendMessage(*args, **kwargs)
        finally:
            self.maxMessagePayloadSize = incoming_limit
