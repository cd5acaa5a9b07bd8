"""The ASGI application. `sessionsite serve` runs it, beside the workers that it needs."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import re_path
from servestatic import ServeStaticASGI

from inbox.mcp import gate
from inbox.server.long_polls import with_deferred_waits
from inbox.server.request_threads import with_reused_threads, with_shared_threads
from inbox.web.socket import LiveConsumer

YEAR = 365 * 24 * 3600

django = get_asgi_application()
agent_api = with_deferred_waits(with_shared_threads(django))
pages = ServeStaticASGI(
    with_reused_threads(django), settings.STATIC_ROOT, settings.STATIC_URL, max_age=YEAR, allow_all_origins=False
)
router = ProtocolTypeRouter({"http": pages, "websocket": URLRouter([re_path("", LiveConsumer.as_asgi())])})


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    # Add the sub-path if it is missing: some proxies strip it, and callers on this machine do not use it.
    if not f"{scope['path']}/".startswith(f"{settings.SUB_PATH}/"):
        scope = scope | {"path": settings.SUB_PATH + scope["path"]}
    # Unlike page URLs, these have no trailing slash. Accept one anyway.
    if scope["path"].removeprefix(settings.SUB_PATH).startswith(("/api/", "/healthz", "/mcp")):
        scope = scope | {"path": scope["path"].rstrip("/")}
    path = scope["path"].removeprefix(settings.SUB_PATH)
    if scope["type"] == "http" and path == "/mcp":
        await gate.application(scope, receive, send)
    elif scope["type"] == "http" and path.startswith("/api/agent/"):
        await agent_api(scope, receive, send)
    else:
        await router(scope, receive, send)
