"""The rules that Always has saved in a source. Sessionsite keeps no copy of them."""

from inbox import sources
from inbox.models import Server
from inbox.queries import site
from inbox.refusals import NotFound, NotTaken


def by_server() -> list[tuple[Server, list[sources.SavedRule], str]]:
    """For each server, what Always has saved there, or why we cannot say."""
    return [(server, *saved_on(server)) for server in site.servers() if server.supports(sources.Always)]


def saved_on(server: Server) -> tuple[list[sources.SavedRule], str]:
    if not server.up:
        return [], "It is out of reach."
    if not server.supports(sources.SavedRules):
        return [], server.source.unlisted_rules_note
    try:
        return server.require(sources.SavedRules).saved_rules(), ""
    except sources.SourceError as error:
        return [], str(error)


def revoke(server_id: int, id: str) -> None:
    server = site.followed_server(server_id)
    if server is None or not id.strip("."):
        raise NotFound("There is no such rule.")
    try:
        server.require(sources.SavedRules).revoke(id)
    except sources.SourceError as error:
        raise NotTaken(f"It was not revoked. {error}") from None
