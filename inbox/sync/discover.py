"""Finds the user's own servers, whenever they are started."""

import asyncio

from inbox import sources
from inbox.lib import addresses
from inbox.lib.threads import callers, run
from inbox.models import Server
from inbox.queries import site
from inbox.sync import folders, servers


def look() -> None:
    # Folders come first: whether one is followed unasked depends on the site's having no sessions yet.
    for folder_kind in sources.FOLDER_KINDS:
        for candidate in folder_kind.candidates():
            folders.found(folder_kind, candidate.url)
    followed = site.servers()
    for kind in sources.SERVER_KINDS:
        for candidate in kind.candidates():
            if not any(is_same(server, candidate) for server in followed) and is_worth_following(candidate):
                origin = Server.Origin.SERVICE if candidate.is_service else Server.Origin.FOUND
                servers.found(origin, candidate.url, candidate.password)


def is_same(server: Server, candidate: sources.Candidate) -> bool:
    return addresses.same(server.url, candidate.url) and candidate.password in ("", server.password)


def is_worth_following(candidate: sources.Candidate) -> bool:
    try:
        sources.probe(candidate.url, candidate.password)
    except sources.SourceError as error:
        # A server that wants a password is shown, with that advice, until the person removes it.
        return error.status == 401 and not Server.objects.filter(url=candidate.url, followed=False).exists()
    return True


async def discover() -> None:
    while True:
        await run(callers, look)
        await asyncio.sleep(2)
