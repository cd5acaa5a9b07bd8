from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from inbox import limits
from inbox.actions import mirror
from inbox.models import Token
from inbox.queries import inbox, site, trees
from inbox.web.guard import Request
from inbox.web.live.frames import assemble
from inbox.web.live.page import FINISHED_TREES, Page


def show(request: Request, page: Page, template: str = "", **context: Any) -> HttpResponse:
    frame = page.fresh()
    context |= {"page": page, "frame": frame, "token": request.token}
    return HttpResponse(assemble(render_to_string(f"{template or page.name}.html", context), frame))


@require_safe
def overview(request: Request) -> HttpResponse:
    asked = request.GET.get("trees", "")[:6]
    count = min(int(asked), limits.LIST_ITEMS) if asked.isdecimal() else FINISHED_TREES
    return show(request, Page("overview", finished=count))


@require_safe
def inbox_page(request: Request) -> HttpResponse:
    return show(request, Page("inbox"))


@require_safe
def session(request: Request, id: str) -> HttpResponse:
    found = trees.session(id)
    mirror.open_session(found)
    if found.behind or (found.your_turn and request.token.role == Token.Role.OPERATOR):
        mirror.mark_opened(id)
    return show(request, Page("session", id), session=found)


@require_safe
def history(request: Request) -> HttpResponse:
    items = Paginator(inbox.history(), 50).get_page(request.GET.get("page"))
    return show(request, Page("history"), items=items, tokens=site.latest_tokens(20))


@require_safe
def servers(request: Request) -> HttpResponse:
    return show(request, Page("servers"))
