"""Keeps the plugin files, which give the agent tools to local servers that cannot register them."""

from inbox import sources
from inbox.lib import addresses
from inbox.models import Server
from inbox.queries import site
from inbox.store.batch import Batch
from inbox.talk import tool_credentials


def local_servers(plugin: sources.ToolsPlugin) -> list[Server]:
    readers = [server for server in site.servers() if server.program.tools_plugin is plugin]
    return [server for server in readers if addresses.is_local(server.url)]


def secrets_to_keep(plugin: sources.ToolsPlugin, servers: list[Server]) -> dict[str, str]:
    """The file's secrets that still work. A running server goes on using the one that it read."""
    written = plugin.secrets()
    by_key = {plugin.secret_key(server.url): server for server in servers}
    return {
        key: written[key] for key, server in by_key.items() if tool_credentials.belongs(written.get(key, ""), server)
    }


def is_current(plugin: sources.ToolsPlugin) -> bool:
    servers = local_servers(plugin)
    if not servers:
        return True
    kept = secrets_to_keep(plugin, servers)
    complete = all(plugin.secret_key(server.url) in kept for server in servers)
    return complete and plugin.current() == plugin.text(tool_credentials.address(servers[0]), kept)


def update(batch: Batch, plugin: sources.ToolsPlugin) -> bool:
    """Makes the file agree with the tools' switch, and returns whether it changed.

    Batches take turns, so two callers never both find a secret missing.
    """
    if site.current().tools != "on":
        return plugin.remove()
    servers = local_servers(plugin)
    if not servers:
        return False
    kept = secrets_to_keep(plugin, servers)
    secrets = {}
    for server in servers:
        key = plugin.secret_key(server.url)
        secrets[key] = kept.get(key) or tool_credentials.issue_in(batch, server)
    return plugin.write(tool_credentials.address(servers[0]), secrets)
