"""The parts of a large call that its card or entry leaves to be fetched: more of a diff, or the whole input."""

from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox.calls import CallDescription
from inbox.items import Permission
from inbox.queries import inbox, transcripts
from inbox.refusals import NotFound
from inbox.web import diffs, forms
from inbox.web.guard import Request
from inbox.web.templating import macros


@require_safe
def of_item(request: Request, id: str) -> HttpResponse:
    permission = inbox.item(id).content_if(Permission)
    if permission is None:
        raise NotFound("This item is not about a call.")
    return excerpt_response(request, permission.description, permission.input)


@require_safe
def of_entry(request: Request, id: int) -> HttpResponse:
    entry = transcripts.entry(id)
    return excerpt_response(request, entry.call, entry.input)


def excerpt_response(request: Request, call: CallDescription, input: dict[str, Any]) -> HttpResponse:
    if "file" not in request.GET:
        return HttpResponse(macros("calls").arguments(input))
    form = forms.DiffExcerptForm.read(request.GET)
    index = form["file"] - 1
    if not 0 <= index < len(call.files):
        raise NotFound("The call changes no such file.")
    excerpt = diffs.further_excerpt(call.files[index], index + 1, form["after"])
    return HttpResponse(macros("calls").diff_lines(excerpt, request.path))
