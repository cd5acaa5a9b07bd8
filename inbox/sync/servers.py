"""Which servers we follow, and whether each is up."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q

from inbox import clock, sources
from inbox.control import tool_blocks
from inbox.lib import addresses
from inbox.models import InboxItem, Server, Session, Site
from inbox.projection import sharing
from inbox.queries import site
from inbox.refusals import NotFound, Refusal
from inbox.store.batch import Batch, writing
from inbox.sync import unfollow


class Named(NamedTuple):
    """What a flag of `serve` names. Only a folder's kind is known before it is asked."""

    address: sources.Address
    kind: str = ""


def start(local_url: str, named: Sequence[Named]) -> None:
    with writing() as batch:
        Site.objects.filter(local_url="").update(local_url=local_url)
        Site.objects.update(url=settings.PUBLIC_URL or local_url)
        # Skip this clean-up on a team's site: other workers may have other flags, and may be sending decisions now.
        if not settings.TEAM:
            for server in site.servers():
                listed = any(addresses.same(server.url, address.url) for address, _ in named)
                replaced = server.origin == Server.Origin.FLAG or (named and server.origin != Server.Origin.PAGE)
                if replaced and not listed:
                    drop(batch, server)
            for item in batch.adopt_items(InboxItem.objects.filter(state="pending", resend_at__gt=0)):
                item.resend_at = 0
                batch.save(item)
        for address, kind in named:
            follow(batch, Server.Origin.FLAG, *address, kind)
    if not settings.TEAM:
        take_over(local_url)


def take_over(local_url: str) -> None:
    """Marks every server as down when this process begins to follow them. Each comes up once it has answered."""
    with writing() as batch:
        Site.objects.update(url=settings.PUBLIC_URL or local_url, local_url=local_url)
        for server in site.servers():
            in_reach = batch.adopt(Session.objects.filter(active=True, server=server, unreachable_since=0))
            mark_down(batch, server, "")
            for session in in_reach:
                # We do not store when the previous process ended, so the session's last progress stands in for it.
                session.unreachable_since = session.progress_at or session.unreachable_since


def follow(batch: Batch, origin: str, url: str, password: str, username: str, kind: str = "") -> Server:
    """An empty password or user name leaves the stored one."""
    known = list(Server.objects.order_by("-followed"))
    server = next((server for server in known if addresses.same(server.url, url)), None)
    if origin == Server.Origin.SERVICE:
        server = server or next((server for server in known if server.origin == origin), None)
    server = server or Server(origin=origin)
    if not server.followed:
        server.origin = origin
        server.problem = ""
    server.url = url
    server.followed = True
    server.kind = kind or server.kind
    server.password = password or server.password
    server.username = username or server.username
    batch.save(server)
    return server


def add(address: str, password: str, username: str = "") -> Server:
    password = password.strip()
    username = username.strip() or sources.DEFAULT_USERNAME
    try:
        url = addresses.clean(address)
        sources.probe(url, password, username)
    except ValueError as error:
        raise Refusal(str(error)) from None
    except sources.SourceError as error:
        if error.status != 401:
            raise Refusal(str(error)) from None
        problem = f"refused the password for the user name “{username}”" if password else "needs its password"
        raise Refusal(f"{sources.SERVER_NAMES} at {url} {problem}.") from None
    with writing() as batch:
        return follow(batch, Server.Origin.PAGE, url, password, username)


def found(origin: str, url: str, password: str) -> None:
    with writing() as batch:
        follow(batch, origin, url, password, sources.DEFAULT_USERNAME)


def remove(server_id: int) -> None:
    with writing() as batch:
        server = Server.objects.filter(id=server_id, followed=True).first()
        if not server:
            raise NotFound("That server is not followed.")
        # Build the source before the password is erased, for the last calls below.
        source = server.source if server.up else None
        blocked = list(Session.objects.filter(tools_blocked_at__gt=0, server=server))
        server.password = ""
        if addresses.is_folder(server.url):
            server.origin = Server.Origin.DECLINED
        drop(batch, server)
    if isinstance(source, sources.ToolBlocking):
        tool_blocks.unblock_for_good(source, blocked)
    if isinstance(source, sources.ToolRegistration) and site.current().tools == "on":
        # The tools' token is already revoked, so a failure here does no harm.
        with suppress(sources.SourceError):
            source.withdraw_tools()


def drop(batch: Batch, server: Server) -> None:
    server.followed = False
    mark_down(batch, server, "")
    unfollow.wind_up(batch, server)


def drop_abandoned() -> None:
    """Leaves nothing running or waiting for a server that is no longer followed, or whose token was revoked."""
    if unfollow.with_work_left():
        with writing() as batch:
            for server in unfollow.with_work_left():
                drop(batch, server)


def record_down(server_id: int, problem: str) -> None:
    with writing() as batch:
        mark_down(batch, Server.objects.get(id=server_id), problem)


def mark_down(batch: Batch, server: Server, problem: str) -> None:
    if server.up:
        server.up = False
        server.since = clock.now()
    server.problem = problem
    batch.save(server)
    for session in batch.adopt(Session.objects.filter(active=True, server=server, unreachable_since=0)):
        session.unreachable_since = server.since
        batch.save(session)
    sharing.forget(batch, server)
    redraw_cards(batch, server)


def record_identity(server_id: int, identity: sources.Identity) -> Server:
    with writing() as batch:
        server = Server.objects.get(id=server_id)
        server.kind, server.version = identity
        batch.save(server)
        return server


def record_up(server_id: int) -> None:
    with writing() as batch:
        mark_up(batch, Server.objects.get(id=server_id))


def mark_up(batch: Batch, server: Server) -> None:
    server.up = True
    server.problem = ""
    server.since = clock.now()
    batch.save(server)
    for session in batch.adopt(Session.objects.filter(~Q(unreachable_since=0), active=True, server=server)):
        # A new process may be using the agent's token, and it does not run the old process's sessions.
        if session.unvouched_since:
            continue
        session.unreachable_since = 0
        batch.save(session)
    redraw_cards(batch, server)
    batch.topics |= {"outbox", "history"}


def redraw_cards(batch: Batch, server: Server) -> None:
    for item in batch.adopt_items(InboxItem.objects.filter(state="pending", server=server)):
        batch.redraw(item)
