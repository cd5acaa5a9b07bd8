"""What a tree has changed, and all that is uncommitted in its checkout."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox import limits, sources
from inbox.models import FileEdit
from inbox.queries import changes, trees
from inbox.refusals import NotFound, NotTaken
from inbox.store.file_histories import top_folder
from inbox.sync import tree_changes
from inbox.web import checkout_diffs, diffs, forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import page_response
from inbox.web.templating import macros


@require_safe
def page(request: Request, id: str) -> HttpResponse:
    session = trees.session(id)
    is_complete = tree_changes.complete(session.root_id)
    has_checkout_diff = session.server.followed and session.server.supports(sources.CheckoutDiffs)
    context = {"session": session, "is_complete": is_complete, "has_checkout_diff": has_checkout_diff}
    return page_response(request, Page("changes", id), **context)


@require_safe
def file_diffs(request: Request, id: str) -> HttpResponse:
    file = changes.file(id)
    return diffs_response(request, changes.edits([file])[id], dict(file.editors))


@require_safe
def checkout_page(request: Request, id: str) -> HttpResponse:
    session = trees.session(id)
    files = None
    problem = ""
    try:
        files = checkout_diffs.fetch(session)
    except sources.SourceError as error:
        problem = str(error)
    context = {"session": session, "folder": top_folder(session), "files": files, "problem": problem}
    return page_response(request, Page("checkout_diff"), most_files=limits.LISTED_FILES, **context)


@require_safe
def checkout_file_diff(request: Request, id: str, file_id: str) -> HttpResponse:
    try:
        file = checkout_diffs.recall(trees.session(id)).get(file_id)
    except sources.SourceError as error:
        raise NotTaken(str(error)) from None
    if file is None:
        raise NotFound("That file no longer differs from the last commit.")
    return diffs_response(request, [file], {})


def diffs_response(request: Request, edits: list[FileEdit], names: dict[str, str]) -> HttpResponse:
    """The start of each edit's diff, or more of the one that the query names."""
    if "file" not in request.GET:
        return HttpResponse(macros("changes").edit_diffs(edits, names, request.path))
    form = forms.DiffExcerptForm.read(request.GET)
    number = form["file"]
    if not 1 <= number <= len(edits):
        raise NotFound("The file has no such edit.")
    excerpt = diffs.further_excerpt(edits[number - 1].file, number, form["after"])
    return HttpResponse(macros("calls").diff_lines(excerpt, request.path))
