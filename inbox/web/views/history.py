import csv
import io
import re
from datetime import UTC, datetime
from itertools import starmap

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox.actions import access
from inbox.models.item import answer_text
from inbox.queries import history, rules, site
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.views.pages import number, show

PAGE = 50
COUNTED = 1000
COLUMNS = (
    "decided",
    "project",
    "session",
    "session id",
    "kind",
    "request",
    "outcome",
    "by",
    "why",
    "answer",
    "waited s",
)
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def chosen(request: Request) -> dict[str, str]:
    filters = {name: request.GET.get(name, "").strip() for name in history.FILTERS}
    return filters | {name: filters[name].lower() for name in ("state", "kind")}


@require_safe
def page(request: Request) -> HttpResponse:
    filters, start = chosen(request), (number(request, "page", 1) - 1) * PAGE
    items = list(history.decisions(0, **filters)[start : start + PAGE + 1])
    since = number(request, "since", 0) or history.last_look(request.token)
    context = {
        "since": since,
        "ended": history.ended_since(since, PAGE),
        "decided": history.decisions(since)[:COUNTED].count(),
        "items": items[:PAGE],
        "more": len(items) > PAGE,
        "number": start // PAGE + 1,
        "filters": filters,
        "projects": rules.projects(),
        "tokens": site.latest_tokens(10),
    }
    if request.method == "GET" and not request.GET:
        access.note_look(request.token)
    return show(request, Page("history"), **context)


def row(decided: int, asked: int, decision: dict, *texts: str) -> list[str]:
    when = datetime.fromtimestamp(decided / 1000, UTC).isoformat(timespec="seconds")
    cells = [when, *texts, answer_text(decision), str(max(decided - asked, 0) // 1000)]
    # A spreadsheet would run it otherwise.
    return [f"'{cell}" if FORMULA.match(cell) else cell for cell in cells]


@require_safe
def export(request: Request) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="sessionsite-decisions.csv"'}
    # Without the mark, Excel does not read it as UTF-8.
    file = io.TextIOWrapper(body := io.BytesIO(), "utf-8-sig", newline="", write_through=True)
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    texts = ("project", "session__title", "session_id", "kind", "summary", "state", "decided_by", "reason")
    decisions = history.decisions(0, **chosen(request)).values_list("decided_at", "created_at", "decision", *texts)
    writer.writerows(starmap(row, decisions.iterator()))
    return HttpResponse(body.getvalue(), content_type="text/csv; charset=utf-8", headers=headers)
