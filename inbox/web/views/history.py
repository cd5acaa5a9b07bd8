import csv
import re
from datetime import UTC, datetime

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox.actions import access
from inbox.models import InboxItem
from inbox.queries import history, rules, site
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.views.pages import number, show

PAGE = 50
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
        "decided": history.decisions(since).count(),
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


def row(item: InboxItem) -> list[str]:
    cells = [
        datetime.fromtimestamp(item.decided_at / 1000, UTC).isoformat(timespec="seconds"),
        *(item.session.project, item.session.name, item.session_id, item.kind, item.summary),
        *(item.state, item.decided_by, item.reason, item.answer),
        str(max(item.decided_at - item.created_at, 0) // 1000),
    ]
    # A spreadsheet would run it otherwise.
    return [f"'{cell}" if FORMULA.match(cell) else cell for cell in cells]


@require_safe
def export(request: Request) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="sessionsite-decisions.csv"'}
    # Without the mark, Excel does not read it as UTF-8.
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8", headers=headers)
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows(map(row, history.decisions(0, **chosen(request)).defer("detail").iterator()))
    return response
