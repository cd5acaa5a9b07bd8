"""The ASGI application at /mcp: checks the credential, then hands over to the SDK."""

import asyncio
import json
from functools import cache
from importlib import import_module
from typing import Any

from inbox.accounts import access
from inbox.lib.threads import readers, run
from inbox.models import Token
from inbox.web import guard


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    headers = guard.headers_of(scope)
    token = await run(readers, access.find, guard.bearer(headers.get("authorization", "")), Token.Kind.TOOLS)
    if token is None:
        await refuse(send, 401, "This needs an agent's credential; run `sessionsite tools on`.")
    elif not guard.addressed_to_us(headers):
        await refuse(send, 403, "That request came from another site, or to another host name.")
    elif scope["method"] != "POST":
        await refuse(send, 405, "Only POST is served here.")
    else:
        manager = await asyncio.shield(sdk()[0])
        await manager.handle_request(scope | {"token": token}, receive, send)


@cache
def sdk() -> tuple[asyncio.Future[Any], asyncio.Task[None]]:
    """A future for the SDK's manager, and the task that runs it. The cache keeps that task from being collected."""
    ready = asyncio.get_running_loop().create_future()

    async def serve() -> None:
        manager = (await asyncio.to_thread(import_module, "inbox.mcp.server")).manager
        async with manager.run():
            ready.set_result(manager)
            await asyncio.Event().wait()

    return ready, asyncio.create_task(serve())


async def refuse(send: Any, status: int, detail: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
