"""The switch that gives agents our tools."""

import logging

from inbox import sources
from inbox.accounts import access
from inbox.models import Server, Site, Token
from inbox.queries import site
from inbox.refusals import Conflict, NotFound, Refusal
from inbox.store.batch import Batch, writing
from inbox.talk import tool_plugins
from inbox.talk.tool_credentials import address, belongs, issue

log = logging.getLogger(__name__)

# Only hashes are stored, so each run of the site registers with a secret of its own.
_secrets: dict[int, str] = {}


def switch(on: bool) -> str:
    with writing() as batch:
        Site.objects.update(tools="on" if on else "off")
        batch.topics.add("site")
        if not on:
            access.revoke_all(batch, Token.objects.filter(kind=Token.Kind.TOOLS))
        # Inside the transaction, or a worker could see the new setting and update the plugin files before we do.
        notes, failures = update_plugins(batch, "Wrote" if on else "Removed")
    headline = f"The agent tools are {'on' if on else 'off'}."
    if failures:
        raise Refusal(" ".join([headline, *failures]))
    return " ".join([headline, *notes])


def update_plugins(batch: Batch, verb: str) -> tuple[list[str], list[str]]:
    """Returns a sentence for each file that changed, and one for each that could not be changed."""
    notes = []
    failures = []
    for kind in sources.KINDS:
        if plugin := kind.tools_plugin:
            try:
                if tool_plugins.update(batch, plugin):
                    notes.append(f"{verb} {plugin.path()}; restart {kind.label} for that to take effect.")
            except OSError as error:
                failures.append(
                    f"But {plugin.path()} could not be changed ({error.strerror}); fix that for {kind.label}."
                )
    return notes, failures


def remote_plugin(server_id: int) -> str:
    """The plugin file for a server whose files we cannot reach."""
    server = site.followed_server(server_id)
    if server is None:
        raise NotFound("That server is not followed.")
    if not address(server):
        raise Conflict("That server cannot reach this site; set SESSIONSITE_URL to an address that it can.")
    if not (plugin := server.program.tools_plugin):
        raise Conflict("That server needs no plugin.")
    return plugin.remote_text(address(server), issue(server))


def register(server: Server, done: set[str]) -> bool:
    """Adds our tools to a server or removes them, as the switch says. Returns whether every directory is done."""
    state = site.current().tools
    plugin = server.program.tools_plugin
    if plugin and state == "on" and not tool_plugins.is_current(plugin):
        with writing() as batch:
            if tool_plugins.update(batch, plugin):
                log.info("Wrote %s; restart %s to give its agents the tools.", plugin.path(), server.program.label)
    source = server.source
    if not isinstance(source, sources.ToolRegistration):
        return True
    if state == "off":
        done.clear()
        source.withdraw_tools()
    if state != "on" or not address(server):
        return True
    if not belongs(_secrets.get(server.id, ""), server):
        done.clear()
        _secrets[server.id] = issue(server)
    ready = source.offer_tools(address(server), _secrets[server.id], done)
    revoke_other_secrets(server, _secrets[server.id])
    return ready


def revoke_other_secrets(server: Server, secret: str) -> None:
    others = Token.objects.filter(kind=Token.Kind.TOOLS, server=server).exclude(hash=access.digest(secret))
    if others.filter(revoked_at=0).exists():
        with writing() as batch:
            access.revoke_all(batch, others)
