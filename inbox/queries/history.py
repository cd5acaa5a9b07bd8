"""What the History page lists: decisions, and trees that have ended."""

from typing import NamedTuple

from django.db.models import Max, QuerySet

from inbox.items import Kind
from inbox.models import InboxItem, Session, Token
from inbox.queries import trees

FILTERS = {"project": "project", "state": "state", "kind": "kind", "by": "decided_by__istartswith"}
# Counting stops here, so that a long absence does not make the page slow.
MOST_COUNTED = 1000


class EndedTrees(NamedTuple):
    roots: list[Session]
    more: bool
    total: int
    failed: int


def decisions(since: int = 0, **chosen: str) -> QuerySet[InboxItem]:
    filters = {FILTERS[name]: value for name, value in chosen.items() if value}
    return (
        InboxItem.objects.filter(decided_at__gt=since, **filters)
        .exclude(kind=Kind.UNSEEN_REQUEST)
        .order_by("-decided_at")
    )


def ended_since(since: int, start: int, count: int) -> EndedTrees:
    """One page of the trees that have ended: those that failed first, and then the latest."""
    ended = trees.roots().filter(active=False, tree_updated_at__gt=since, ended_at__gt=0)
    failed = ended.filter(run=Session.Run.FAILED)
    others = ended.exclude(run=Session.Run.FAILED)
    failed_count = failed.count()
    stop = start + count + 1
    roots = list(failed[start:stop]) if start < failed_count else []
    roots += others[max(start - failed_count, 0) : max(stop - failed_count, 0)]
    total = failed_count + others[:MOST_COUNTED].count()
    return EndedTrees(roots[:count], more=len(roots) > count, total=total, failed=failed_count)


def last_look(token: Token) -> int:
    """When this person last opened History, in any browser. If they never have, when they first signed in."""
    tokens = Token.objects.filter(user=token.user_id)
    return tokens.aggregate(at=Max("looked_at"))["at"] or min(tokens.values_list("created_at", flat=True), default=0)
