"""The switch that gives OpenCode's agents our tools, and the credentials that they call with."""

import logging

from django.conf import settings

from inbox.accounts import access
from inbox.lib import addresses
from inbox.models import Server, Site, Token
from inbox.queries import site
from inbox.refusals import Conflict, NotFound, Refusal
from inbox.sources.opencode.v1 import plugin
from inbox.store.batch import Batch, writing

log = logging.getLogger(__name__)

# Only hashes are stored, so each run of the site registers with a secret of its own.
_secrets: dict[int, str] = {}


def switch(on: bool) -> str:
    with writing() as batch:
        Site.objects.update(tools="on" if on else "off")
        batch.topics.add("site")
        if not on:
            access.revoke_all(batch, Token.objects.filter(kind=Token.Kind.TOOLS))
        # In the same write, or a worker that heard of the switch would get there first.
        try:
            changed, failure = sync_plugin(batch), None
        except OSError as error:
            changed, failure = False, error
    said = f"The agent tools are {'on' if on else 'off'}."
    if failure:
        raise Refusal(f"{said} But {plugin.path()} could not be changed ({failure.strerror}); mend that for 1.x.")
    if changed:
        return f"{said} {'Wrote' if on else 'Removed'} {plugin.path()}; restart OpenCode 1 for that to take effect."
    return said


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
    # A 1.x plugin keeps its address, and any one of several workers may go.
    needs_public_url = settings.TEAM and settings.PUBLIC_URL and not server.source.registers_tools
    if addresses.is_local(server.url) and not needs_public_url:
        return f"{current.local_url}/mcp"
    url = settings.PUBLIC_URL or current.url
    return "" if addresses.is_local(url) and not addresses.is_local(server.url) else f"{url}/mcp"


def plugin_servers() -> list[Server]:
    """Those that read the plugin file on this machine."""
    return [server for server in site.servers() if not server.source.registers_tools and addresses.is_local(server.url)]


def secrets_to_keep(servers: list[Server]) -> dict[str, str]:
    """By port, the plugin file's secrets that still work. A running server goes on using the one that it read."""
    written = plugin.secrets()
    by_port = {plugin.port(server.url): server for server in servers}
    return {port: written[port] for port, server in by_port.items() if belongs(written.get(port, ""), server)}


def plugin_is_current() -> bool:
    servers = plugin_servers()
    if not servers:
        return True
    kept = secrets_to_keep(servers)
    complete = all(plugin.port(server.url) in kept for server in servers)
    return complete and plugin.current() == plugin.text(address(servers[0]), kept)


def sync_plugin(batch: Batch) -> bool:
    """Makes the plugin file agree with the switch, and says whether it changed.

    Batches take turns, so two callers never both find a secret missing.
    """
    if site.current().tools != "on":
        return plugin.remove()
    servers = plugin_servers()
    if not servers:
        return False
    kept, secrets = secrets_to_keep(servers), {}
    for server in servers:
        port = plugin.port(server.url)
        secrets[port] = kept.get(port) or issue_in(batch, server)
    return plugin.write(address(servers[0]), secrets)


def remote_plugin(server_id: int) -> str:
    """The plugin file for a 1.x server whose files we cannot reach."""
    server = next((server for server in site.servers() if server.id == server_id), None)
    if server is None:
        raise NotFound("That server is not followed.")
    if not address(server):
        raise Conflict("That server cannot reach this site; set SESSIONSITE_URL to an address that it can.")
    return plugin.text(address(server), {"any": issue(server)})


def register(server: Server, done: set[str]) -> bool:
    """Brings a server's directories in line with the switch. Says whether all of them now are."""
    state = site.current().tools
    if not server.source.registers_tools and state == "on" and not plugin_is_current():
        with writing() as batch:
            if sync_plugin(batch):
                log.info("Wrote %s; restart OpenCode 1 to give its agents the tools.", plugin.path())
    if state == "off":
        done.clear()
        server.source.withdraw_tools()
    if state != "on" or not address(server):
        return True
    if server.source.registers_tools and not belongs(_secrets.get(server.id, ""), server):
        done.clear()
        _secrets[server.id] = issue(server)
    ready = server.source.offer_tools(address(server), _secrets.get(server.id, ""), done)
    if server.id in _secrets:
        earlier = Token.objects.filter(kind=Token.Kind.TOOLS, server=server).exclude(
            hash=access.digest(_secrets[server.id])
        )
        if earlier.filter(revoked_at=0).exists():
            with writing() as batch:
                access.revoke_all(batch, earlier)
    return ready
