"""The site's own row, its servers and its credentials."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from inbox import clock, sources
from inbox.models import InboxItem, Server, Session, Site, Token
from inbox.store.rows import where


def current() -> Site:
    return next(iter(where(Site, "id = 1")), None) or Site(id=1)


def servers() -> list[Server]:
    """The followed servers whose sources our workers run."""
    return list(
        Server.objects.filter(followed=True, kind__in=sources.kinds_with(sources.ConnectedSource)).order_by("id")
    )


def followed_server(id: int) -> Server | None:
    return next((server for server in servers() if server.id == id), None)


def tokens(ids: list[int]) -> list[Token]:
    return list(Token.objects.filter(id__in=ids).select_related("user"))


def latest_tokens(count: int) -> list[Token]:
    return list(Token.objects.select_related("user").order_by("-id")[:count])


def listed_servers() -> list[Server]:
    """Those that are followed, and the folders that could be.

    Leaves out HTTP agents that have finished and gone, which would otherwise look like servers that are down.
    """
    placeholders = ", ".join(["%s"] * len(sources.POSTING_KINDS))
    listed = f"followed AND (kind NOT IN ({placeholders}) OR up OR problem <> '') OR origin IN ('offered', 'declined')"
    return where(Server, f"{listed} ORDER BY id", *sources.POSTING_KINDS)


def all_servers() -> QuerySet[Server]:
    return Server.objects.order_by("id")


def attach_servers(rows: Sequence[Session | InboxItem], loaded: Iterable[Server] = ()) -> None:
    """Sets each row's `server`. The servers that are not among `loaded` are read in one query."""
    by_id = {server.id: server for server in loaded}
    missing = ", ".join(f"{id:d}" for id in {row.server_id for row in rows} - by_id.keys())
    if missing:
        by_id |= {server.id: server for server in where(Server, f"id IN ({missing})")}
    for row in rows:
        row.server = by_id[row.server_id]


def credentials(viewer: Token) -> QuerySet[Token]:
    """The valid credentials that the holder of this one may see."""
    live = Token.objects.filter(Q(expires_at=0) | Q(expires_at__gt=clock.now()), revoked_at=0)
    if viewer.role != Token.Role.OPERATOR:
        # An operator may have handed a viewer's token to someone else, who must not see the operator's credentials.
        live = live.filter(id=viewer.id) if viewer.user and viewer.user.is_staff else live.filter(user=viewer.user_id)
    return live.select_related("user", "server").order_by("-id")


def has_passwords() -> bool:
    return User.objects.filter(is_active=True).exclude(password__startswith="!").exists()
