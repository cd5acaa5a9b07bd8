"""Decisions as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice

from django.db.models import QuerySet
from django.db.models.fields.json import KT

from inbox.items import Decision
from inbox.lib.characters import spell_out_hidden
from inbox.models import InboxItem

TEXTS = {
    "project": "project",
    "session": "session__title",
    "session id": "session_id",
    "kind": "kind",
    "request": "summary",
    "outcome": "state",
}
HEADINGS = ("decided", *TEXTS, "by", "why", "answer", "waited s", "reach", "edited to", "let through by", "edited from")
# Picked out in SQL, since a whole `detail` may hold megabytes of diff.
REVIEW = (KT("detail__edited"), KT("detail__approved_by"), KT("detail__text"))
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\n]")
ROWS_AT_ONCE = 1000


def of_decisions(items: QuerySet[InboxItem]) -> Iterator[str]:
    # Without a byte order mark, Excel does not read it as UTF-8.
    yield "\ufeff" + lines([HEADINGS])
    columns = ("decided_at", "created_at", "decided_by", "reason", "decision", "detail__always")
    rows = map(cells, items.values_list(*columns, *REVIEW, *TEXTS.values()).iterator())
    while piece := lines(islice(rows, ROWS_AT_ONCE)):
        yield piece


def cells(row: tuple) -> list[str]:
    decided_at, created_at, by, reason, stored_decision, always, edited, approver, original, *texts = row
    decided_text = datetime.fromtimestamp(decided_at / 1000, UTC).isoformat(timespec="seconds")
    waited = str(max(decided_at - created_at, 0) // 1000)
    decision = Decision.model_validate(stored_decision) if stored_decision else None
    answer = decision.answer_text if decision else ""
    side_effect = decision.side_effect_text(always) if decision and by else ""
    values = [decided_text, *texts, by, reason, answer, waited, side_effect]
    values += [edited or "", approver or "", original if edited else ""]
    values = [spell_out_hidden(cell) for cell in values]
    # Without the apostrophe, a spreadsheet would run the cell as a formula.
    return [f"'{cell}" if FORMULA.match(cell) else cell for cell in values]


def lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
