"""The overview of all session trees, and one tree's timeline."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox.queries import timeline, trees
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live import rows
from inbox.web.live.frames import Frame
from inbox.web.live.page import Page
from inbox.web.responses import frame_response, page_response
from inbox.web.waterfall import Waterfall


@require_safe
def overview(request: Request) -> HttpResponse:
    form = forms.OverviewForm.read(request.GET)
    page = Page("overview", finished=form["trees"])
    return page_response(request, page, show=form["show"], filters=forms.OverviewForm.FILTERS)


@require_safe
def finished(request: Request, id: str) -> HttpResponse:
    frame = Frame()
    rows.draw_rows(frame, trees.finished_children([id], rows.MOST_FINISHED_CHILDREN))
    return frame_response(frame)


@require_safe
def timeline_page(request: Request, id: str) -> HttpResponse:
    root = trees.session(trees.session(id).root_id)
    return page_response(request, Page("timeline"), root=root, chart=Waterfall(timeline.of_tree(root.id)))
