from django.db.models import Max, QuerySet

from inbox.models import InboxItem, Session, Token
from inbox.queries import trees

FILTERS = {"project": "project", "state": "state", "kind": "kind", "by": "decided_by__istartswith"}


def decisions(since: int = 0, **chosen: str) -> QuerySet[InboxItem]:
    filters = {FILTERS[name]: value for name, value in chosen.items() if value}
    return InboxItem.objects.filter(decided_at__gt=since, **filters).exclude(kind="").order_by("-decided_at")


def ended_since(since: int, count: int) -> list[Session]:
    return list(trees.roots().filter(active=False, tree_updated_at__gt=since, ended_at__gt=0)[:count])


def last_look(token: Token) -> int:
    """From any of this person's browsers. Before their first look, it is when they first signed in."""
    theirs = Token.objects.filter(user=token.user_id)
    return theirs.aggregate(at=Max("looked_at"))["at"] or min(theirs.values_list("created_at", flat=True), default=0)
