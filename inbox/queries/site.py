from inbox.models import Server, Site, Token


def current() -> Site:
    return Site.objects.filter(id=1).first() or Site(id=1)


def servers() -> list[Server]:
    """The OpenCode servers that we follow."""
    return list(Server.objects.filter(followed=True).exclude(origin=Server.Origin.AGENT).order_by("id"))


def tokens(ids: list[int]) -> list[Token]:
    return list(Token.objects.filter(id__in=ids).select_related("user"))


def latest_tokens(count: int) -> list[Token]:
    return list(Token.objects.select_related("user").order_by("-id")[:count])


def all_servers() -> dict[int, Server]:
    return {server.id: server for server in Server.objects.order_by("id")}
