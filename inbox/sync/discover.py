"""Finds the user's own OpenCode, whenever they start it."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from pydantic import BaseModel

from inbox import sources
from inbox.lib import addresses
from inbox.lib.threads import callers, run
from inbox.models import Server
from inbox.sync import servers


class Service(BaseModel):
    url: str
    password: str = ""


def candidates() -> list[tuple[str, str, str]]:
    found = [(Server.Origin.FOUND.value, settings.DISCOVER_URL, "")]
    # OpenCode uses the XDG folders on every platform.
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    with suppress(OSError, ValueError):
        service = Service.model_validate_json((state / "opencode" / "service.json").read_bytes())
        found.insert(0, (Server.Origin.SERVICE.value, addresses.clean(service.url), service.password))
    return found


def look() -> None:
    followed = list(Server.objects.filter(followed=True))
    for origin, url, password in candidates():
        if any(addresses.same(server.url, url) and password in ("", server.password) for server in followed):
            continue
        try:
            sources.probe(url, password)
        except sources.SourceError as error:
            # One that wants a password is still worth showing, with the cure, until the person removes it.
            if error.status != 401 or Server.objects.filter(url=url, followed=False).exists():
                continue
        servers.found(origin, url, password)


async def discover() -> None:
    while True:
        await run(callers, look)
        await asyncio.sleep(2)
