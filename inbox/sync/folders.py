"""The folders of agent programs that have no server: following one, and connecting to its sessions."""

from inbox import sources
from inbox.lib import addresses
from inbox.models import Server, Session
from inbox.refusals import NotFound, Refusal
from inbox.store.batch import writing
from inbox.sync import servers

UNWANTED = (Server.Origin.OFFERED, Server.Origin.DECLINED)


def found(kind: sources.FolderKind, url: str) -> None:
    """A site that has data only offers the folder, since its viewers would otherwise gain transcripts unasked."""
    known = Server.objects.filter(url=url).first()
    if known and (known.followed or known.origin in UNWANTED):
        return
    with writing() as batch:
        if known or not Session.objects.exists():
            servers.follow(batch, Server.Origin.FOUND, url, "", "", kind.key)
        else:
            batch.save(Server(origin=Server.Origin.OFFERED, url=url, kind=kind.key, followed=False))


def answer_offer(server_id: int, accepted: bool) -> None:
    with writing() as batch:
        server = with_id(server_id)
        if accepted:
            servers.follow(batch, Server.Origin.FOUND, server.url, "", "", server.kind)
        elif not server.followed:
            server.origin = Server.Origin.DECLINED
            batch.save(server)


def with_id(server_id: int) -> Server:
    server = Server.objects.filter(id=server_id).first()
    if server is None or not addresses.is_folder(server.url):
        raise NotFound("There is no such folder.")
    return server


def set_connected(server: Server, connected: bool) -> None:
    connector = server.program.connector
    if connector is None:
        raise Refusal(f"{server.name} needs no connecting.")
    change = connector.connect if connected else connector.disconnect
    try:
        change(addresses.folder(server.url))
    except sources.SourceError as error:
        raise Refusal(str(error)) from None
    with writing() as batch:
        # Open pages draw its state again.
        batch.save(batch.server(server.id))
