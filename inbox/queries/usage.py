"""What was spent: by day, project, model or source, and by tree. The sums are read, never the sessions."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Q, Sum

from inbox import clock, limits
from inbox.models import LedgerLine, Session, UsageSum
from inbox.models.amounts import Amounts
from inbox.models.usage_sum import OVERALL, QUARTER_HOUR, SPANS
from inbox.queries import trees
from inbox.store.rows import where

UTC_DAY = SPANS[0]
# A day on which the clocks go back has 25 hours.
LONGEST_DAY = 25 * 4 * QUARTER_HOUR
TOTALS = ", ".join(f'SUM("{name}")' for name in Amounts._fields)


class Period(NamedTuple):
    """`end` is not included. Both are multiples of a quarter of an hour."""

    start: int = 0
    end: int = 10**14 // UTC_DAY * UTC_DAY


class Scope(NamedTuple):
    """One project, model or source. By default, the whole site."""

    dimension: str = OVERALL
    key: str = ""


class Group(NamedTuple):
    key: str
    amounts: Amounts


class Ranking(NamedTuple):
    trees: list[tuple[Session, Amounts]]
    more: bool
    # False if only the period's latest spending was ranked.
    complete: bool


def midnight(day: date, zone: tzinfo) -> int:
    at = int(datetime.combine(day, time(), zone).timestamp()) * 1000
    return at - at % QUARTER_HOUR


def day_of(at: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(at // 1000, zone).date()


def days(first: date, last: date, zone: tzinfo) -> Period:
    return Period(midnight(first, zone), midnight(last + timedelta(1), zone))


def by_dimension(dimension: str, period: Period) -> list[Group]:
    """The costliest first."""
    groups = [Group(*found) for found in add_up([period], dimension, None, "key")]
    return sorted(groups, key=lambda group: (-group.amounts.dollars, -group.amounts.token_count, group.key))


def by_day(period: Period, zone: tzinfo, scope: Scope) -> list[Group]:
    """Oldest first, without the days on which nothing was spent."""
    utc_days = UsageSum.objects.filter(
        dimension=scope.dimension, span=UTC_DAY, start__gt=period.start - UTC_DAY, start__lt=period.end, key=scope.key
    )
    starts = utc_days.values_list("start", flat=True)
    candidates = sorted({day_of(at, zone) for start in starts for at in (start, start + UTC_DAY - 1)})
    whole_days = (days(day, day, zone) for day in candidates)
    periods = [Period(max(day.start, period.start), min(day.end, period.end)) for day in whole_days]
    found = add_up(periods, scope.dimension, scope.key, "period")
    return sorted(Group(candidates[index].isoformat(), amounts) for index, amounts in found)


def add_up(periods: list[Period], dimension: str, key: str | None, group_by: str) -> list[tuple[Any, Amounts]]:
    """Totals that are not zero, grouped by "key", or by "period", which is the index in `periods`."""
    # Only whole numbers of our own go into the statement.
    values = ", ".join(str((index, *piece)) for index, period in enumerate(periods) for piece in pieces(*period))
    if not values:
        return []
    with connection.cursor() as cursor:
        # SQLite keeps the order of a CROSS JOIN, and so looks each piece up in the index.
        cursor.execute(
            f"WITH piece (period, length, low, high) AS (VALUES {values})"
            f' SELECT "{group_by}", {TOTALS} FROM piece CROSS JOIN inbox_usagesum'
            " WHERE dimension = %s AND span = length AND start >= low AND start < high"
            f"""{"" if key is None else ' AND "key" = %s'} GROUP BY 1""",
            [dimension] if key is None else [dimension, key],
        )
        found = [(group, as_amounts(*totals)) for group, *totals in cursor.fetchall()]
    return [(group, amounts) for group, amounts in found if any(amounts)]


def pieces(start: int, end: int, spans: tuple[int, ...] = SPANS) -> Iterator[tuple[int, int, int]]:
    """Covers a period with runs of the longest spans that fit. Each is its span, start and end."""
    if start >= end or not spans:
        return
    span, shorter = spans[0], spans[1:]
    first = start + -start % span
    last = end - end % span
    if first >= last:
        yield from pieces(start, end, shorter)
        return
    yield from pieces(start, first, shorter)
    yield span, first, last
    yield from pieces(last, end, shorter)


def as_amounts(*totals: Any) -> Amounts:
    """PostgreSQL gives a sum of whole numbers as a Decimal."""
    return Amounts._make(total if isinstance(total, float) else int(total) for total in totals).rounded()


def costliest_trees(period: Period, scope: Scope, offset: int, count: int) -> Ranking:
    """Each with what it spent within the period and the scope."""
    is_within = Q(start__gte=period.start, start__lt=period.end)
    if scope.dimension != OVERALL:
        is_within &= Q(**{scope.dimension: scope.key})
    lines = LedgerLine.objects.filter(is_within)
    latest = lines.order_by("-start").values("root_id", *Amounts._fields)[: limits.RANKED_LEDGER_LINES]
    statement, values = latest.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            'SELECT root_id, SUM(cost + estimate), SUM("input" + "output" + cache_read + cache_write)'
            f" FROM ({statement}) AS latest GROUP BY 1 ORDER BY 2 DESC, 3 DESC, 1 LIMIT %s OFFSET %s",
            [*values, count + 1, offset],
        )
        ids = [id for id, dollars, tokens in cursor.fetchall() if round(dollars, 9) or tokens]
    roots = trees.by_id(ids[:count])
    # With this condition in the WHERE clause, SQLite would start from the scope's index, and not from the trees.
    sums: dict[str, Sum] = {f"total_{name}": Sum(name, filter=is_within, default=0) for name in Amounts._fields}
    totals = LedgerLine.objects.filter(root_id__in=list(roots)).values_list("root_id").annotate(**sums)
    found = [(roots[id], as_amounts(*cells)) for id, *cells in totals]
    found.sort(key=lambda pair: (-pair[1].dollars, -pair[1].token_count, pair[0].id))
    return Ranking(found, len(ids) > count, not lines[limits.RANKED_LEDGER_LINES :].exists())


def latest_quarter_hours() -> list[UsageSum]:
    """Enough of them to hold today, in any time zone."""
    since = clock.now() - LONGEST_DAY
    return where(UsageSum, "dimension = %s AND span = %s AND start > %s ORDER BY start", OVERALL, QUARTER_HOUR, since)
