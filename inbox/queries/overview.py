"""What the overview counts and lists, besides the sessions that are active."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from inbox import limits
from inbox.models import InboxItem, Session
from inbox.models.session import YOUR_TURN
from inbox.models.session_bases.run import RUNNING
from inbox.store.rows import having

# `Session.tree_state`, in SQL.
IN_REACH = "unreachable_since = 0"
TREE_WAITS = f"(below_waiting > 0 OR {IN_REACH} AND (requests > 0 OR reviews > 0 AND run IN {RUNNING}))"
TREE_WORKS = f"NOT {TREE_WAITS} AND (below_working > 0 OR {IN_REACH} AND run IN {RUNNING})"


class ActiveCounts(NamedTuple):
    waiting: int
    working: int


def active_counts() -> ActiveCounts:
    """How many trees need a person, and how many work. In raw SQL, since nearly every update of the page asks."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT COUNT(*) FILTER (WHERE {TREE_WAITS}), COUNT(*) FILTER (WHERE {TREE_WORKS})"
            " FROM inbox_session WHERE active AND path = '' AND known"
        )
        return ActiveCounts(*cursor.fetchone())


def your_turn(count: int) -> list[Session]:
    return list(Session.objects.filter(YOUR_TURN, known=True, deleted=False).order_by("-tree_updated_at")[:count])


def your_turn_count() -> int:
    """Stops at the most that the overview can list."""
    return Session.objects.filter(YOUR_TURN, known=True, deleted=False)[: limits.LIST_ITEMS].count()


def oldest_requests(session_ids: Collection[str]) -> dict[str, str]:
    """For each of these sessions, the summary of the request or review that has waited longest."""
    items = having(InboxItem, "session_id", session_ids, "state = 'pending'")
    items.sort(key=lambda item: (item.created_at, item.id), reverse=True)
    return {item.session_id: item.summary for item in items if item.blocks or item.under_review}
