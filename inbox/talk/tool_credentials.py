"""What a server needs to call the agent tools: a secret, and our address."""

from django.conf import settings

from inbox.accounts import access
from inbox.lib import addresses
from inbox.models import Server, Token
from inbox.queries import site
from inbox.store.batch import Batch, writing


def issue(server: Server) -> str:
    with writing() as batch:
        return issue_in(batch, server)


def issue_in(batch: Batch, server: Server) -> str:
    return access.issue(batch, Token(kind=Token.Kind.TOOLS, role=Token.Role.AGENT, server=server))


def belongs(secret: str, server: Server) -> bool:
    token = access.find(secret, Token.Kind.TOOLS)
    return token is not None and token.server_id == server.id


def address(server: Server) -> str:
    """Where this server can reach our tools; empty if it cannot."""
    current = site.current()
    # A plugin file stores the address. With several workers, use the public one, since any one worker may stop.
    needs_public_url = settings.TEAM and settings.PUBLIC_URL and server.program.tools_plugin
    if addresses.is_local(server.url) and not needs_public_url:
        return f"{current.local_url}/mcp"
    url = settings.PUBLIC_URL or current.url
    return "" if addresses.is_local(url) and not addresses.is_local(server.url) else f"{url}/mcp"
