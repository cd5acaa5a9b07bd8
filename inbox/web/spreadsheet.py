"""Decisions as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice, starmap

from django.db.models import QuerySet

from inbox.models import InboxItem
from inbox.models.item import answer_text

TEXTS = {
    "project": "project",
    "session": "session__title",
    "session id": "session_id",
    "kind": "kind",
    "request": "summary",
    "outcome": "state",
    "by": "decided_by",
    "why": "reason",
}
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
ROWS_AT_ONCE = 1000


def of_decisions(items: QuerySet[InboxItem]) -> Iterator[str]:
    # Without the mark, Excel does not read it as UTF-8.
    yield "\ufeff" + lines([("decided", *TEXTS, "answer", "waited s")])
    rows = starmap(row, items.values_list("decided_at", "created_at", "decision", *TEXTS.values()).iterator())
    while piece := lines(islice(rows, ROWS_AT_ONCE)):
        yield piece


def row(decided: int, asked: int, decision: dict, *texts: str) -> list[str]:
    when = datetime.fromtimestamp(decided / 1000, UTC).isoformat(timespec="seconds")
    cells = [when, *texts, answer_text(decision), str(max(decided - asked, 0) // 1000)]
    # A spreadsheet would run it otherwise.
    return [f"'{cell}" if FORMULA.match(cell) else cell for cell in cells]


def lines(rows: Iterable[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
