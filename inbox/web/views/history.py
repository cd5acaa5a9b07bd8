"""The History page, and its export as CSV."""

from collections.abc import Iterator

from django.http import HttpResponse
from django.utils.text import compress_sequence
from django.views.decorators.http import require_safe

from inbox.accounts import access
from inbox.queries import history, projects, site
from inbox.web import forms, spreadsheet
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import page_response

PAGE_SIZE = 50


@require_safe
def page(request: Request) -> HttpResponse:
    filters = forms.HistoryFilterForm.read(request.GET)
    paging = forms.HistoryPagingForm.read(request.GET)
    start = (paging["page"] - 1) * PAGE_SIZE
    # Prefetch rather than join: a join would also read the session of every row that the offset skips.
    items = list(history.decisions(0, **filters).prefetch_related("session")[start : start + PAGE_SIZE + 1])
    since = paging["since"] or history.last_look(request.token)
    ended_page = paging["ended_page"]
    context = {
        "since": since,
        "ended": history.ended_since(since, (ended_page - 1) * PAGE_SIZE, PAGE_SIZE),
        "ended_page": ended_page,
        "most_counted": history.MOST_COUNTED,
        "decided": history.decisions(since)[: history.MOST_COUNTED].count(),
        "items": items[:PAGE_SIZE],
        "more": len(items) > PAGE_SIZE,
        "number": paging["page"],
        "filters": filters,
        "projects": projects.paths(),
        "tokens": site.latest_tokens(10),
    }
    if request.method == "GET" and not request.GET:
        access.note_look(request.token)
    return page_response(request, Page("history"), **context)


@require_safe
def export(request: Request) -> HttpResponse:
    filters = forms.HistoryFilterForm.read(request.GET)
    headers = {"Content-Disposition": 'attachment; filename="sessionsite-decisions.csv"', "Vary": "Accept-Encoding"}
    body: Iterator[bytes] = map(str.encode, spreadsheet.of_decisions(history.decisions(0, **filters)))
    # Compressed as it is written, where the middleware would first hold it whole.
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        body = compress_sequence(body)
        headers["Content-Encoding"] = "gzip"
    return HttpResponse(body, content_type="text/csv; charset=utf-8", headers=headers)
