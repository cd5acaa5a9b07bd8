from collections.abc import Iterator

from django.http import HttpResponse
from django.utils.text import compress_sequence
from django.views.decorators.http import require_safe

from inbox.accounts import access
from inbox.queries import history, projects, site
from inbox.web import spreadsheet
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.views.pages import number, show

PAGE = 50


def chosen(request: Request) -> dict[str, str]:
    filters = {name: request.GET.get(name, "").strip() for name in history.FILTERS}
    return filters | {name: filters[name].lower() for name in ("state", "kind")}


@require_safe
def page(request: Request) -> HttpResponse:
    filters, start = chosen(request), (number(request, "page", 1) - 1) * PAGE
    # A join would also fetch the session of each row on the pages before.
    items = list(history.decisions(0, **filters).prefetch_related("session")[start : start + PAGE + 1])
    since = number(request, "since", 0) or history.last_look(request.token)
    ended_page = number(request, "ended_page", 1)
    context = {
        "since": since,
        "ended": history.ended_since(since, (ended_page - 1) * PAGE, PAGE),
        "ended_page": ended_page,
        "most_counted": history.MOST_COUNTED,
        "decided": history.decisions(since)[: history.MOST_COUNTED].count(),
        "items": items[:PAGE],
        "more": len(items) > PAGE,
        "number": start // PAGE + 1,
        "filters": filters,
        "projects": projects.paths(),
        "tokens": site.latest_tokens(10),
    }
    if request.method == "GET" and not request.GET:
        access.note_look(request.token)
    return show(request, Page("history"), **context)


@require_safe
def export(request: Request) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="sessionsite-decisions.csv"', "Vary": "Accept-Encoding"}
    body: Iterator[bytes] = map(str.encode, spreadsheet.of_decisions(history.decisions(0, **chosen(request))))
    # Compressed as it is written, where the middleware would first hold it whole.
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        body, headers["Content-Encoding"] = compress_sequence(body), "gzip"
    return HttpResponse(body, content_type="text/csv; charset=utf-8", headers=headers)
