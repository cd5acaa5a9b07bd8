"""The websocket of a live page. It sends frames. The browser acknowledges them, and says when it is in view."""

import asyncio
from contextlib import suppress
from typing import Any

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import QueryDict, parse_cookie
from pydantic import BaseModel, Field, ValidationError

from inbox import clock, limits
from inbox.accounts import access
from inbox.lib.threads import readers, run
from inbox.models import Token
from inbox.queries import site
from inbox.store import audience, changes, health
from inbox.web import guard
from inbox.web.live import feeds
from inbox.web.live.page import Page

# The codes with which we close a socket. live.js knows them.
SIGNED_OUT = 4401
RELOAD = 4409
# A browser can set no header on a socket, so it offers its key as a second protocol.
PROTOCOL = "sessionsite"
KEY_PREFIX = "key."
# Not `\w`: pydantic would compile all of Unicode for each of the 120 places, which takes 6 MB for each field.
OPTIONAL_ID = r"^[A-Za-z0-9_.:-]{0,120}$"
IN_VIEW = "in view"
# The pages that show every card.
PAGES_WITH_INBOX = ("overview", "inbox")


class Subscription(BaseModel):
    """The page, and the revision that each of its lanes has reached."""

    page: str = Field(max_length=20)
    session: str = Field(default="", pattern=OPTIONAL_ID)
    item: str = Field(default="", pattern=OPTIONAL_ID)
    finished: int = Field(default=0, ge=0, le=limits.LIST_ITEMS)
    inbox: int = Field(default=0, ge=0, lt=2**62)
    trees: int = Field(default=0, ge=0, lt=2**62)


class LiveConsumer(AsyncWebsocketConsumer):
    # Changes reach each process once, through `store.changes`, so a socket needs no channel of its own.
    channel_layer_alias = None

    def __init__(self) -> None:
        super().__init__()
        self.lanes: dict[str, tuple[feeds.Feed, feeds.Reader]] = {}
        self.revocation_watcher: asyncio.Task[None] | None = None
        self.can_decide = False

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first wait for Django's shared thread, where one slow call stalls every socket.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        try:
            await self.subscribe()
        except health.OUTAGES:
            await self.close()  # the page tries again

    async def subscribe(self) -> None:
        token = await run(readers, self.identify)
        subscription = None
        with suppress(ValidationError):
            subscription = Subscription.model_validate(QueryDict(self.scope["query_string"]).dict())
        if token is None or subscription is None or self.scope["path"] != f"{settings.SUB_PATH}/live/":
            await self.close()
            return
        await self.accept(PROTOCOL if PROTOCOL in self.protocols else None)
        if max(subscription.inbox, subscription.trees) > (await run(readers, site.current)).revision:
            await self.close(RELOAD)  # the page was drawn from another database
            return
        page = Page(subscription.page, subscription.session, subscription.finished, subscription.item)
        self.can_decide = token.role == Token.Role.OPERATOR and page.name in PAGES_WITH_INBOX
        for lane in page.lanes:
            reader = feeds.Reader(self.send_frame, getattr(subscription, lane))
            self.lanes[lane] = feeds.join(page, lane, reader), reader
        self.revocation_watcher = asyncio.create_task(self.close_when_signed_out(token))

    @property
    def protocols(self) -> list[str]:
        return self.scope.get("subprotocols") or []

    def identify(self) -> Token | None:
        headers = guard.headers_of(self.scope)
        host = headers.get("host", "")
        authorization = headers.get("authorization", "")
        if not guard.addressed_to_us(headers) or not (guard.bearer(authorization) or "origin" in headers):
            return None
        cookie = parse_cookie(headers.get("cookie", "")).get(guard.cookie_name(host), "")
        key = next((name.removeprefix(KEY_PREFIX) for name in self.protocols if name.startswith(KEY_PREFIX)), "")
        return guard.identify(authorization, cookie, key)

    async def close_when_signed_out(self, token: Token) -> None:
        with changes.Watch("tokens") as watch:
            while True:
                try:
                    if not all(map(access.valid, await run(readers, site.tokens, [token.id]))):
                        break
                    await watch.wait((token.expires_at - clock.now()) / clock.SECOND if token.expires_at else None)
                except health.OUTAGES:
                    await asyncio.sleep(1)
        self.leave()
        await self.close(SIGNED_OUT)

    async def send_frame(self, data: str | bytes) -> None:
        # Daphne tells us of a tab that has left only once the closing handshake is over.
        with suppress(Disconnected):
            await (self.send(bytes_data=data) if isinstance(data, bytes) else self.send(data))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if text_data in self.lanes:
            feed, reader = self.lanes[text_data]
            feed.acknowledge(reader)
        elif text_data == IN_VIEW and self.can_decide:
            await run(readers, audience.note_present)

    def leave(self) -> None:
        while self.lanes:
            feeds.leave(*self.lanes.popitem()[1])

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            self.leave()
            if self.revocation_watcher:
                self.revocation_watcher.cancel()
