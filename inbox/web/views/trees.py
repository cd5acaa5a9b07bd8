from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from inbox import limits, sources
from inbox.models import Token
from inbox.queries import inbox, trees
from inbox.safeguards import budgets
from inbox.safeguards.budget_stops import budget_of
from inbox.store import health
from inbox.sync import mirror
from inbox.web.guard import Request
from inbox.web.live.frames import assemble
from inbox.web.live.page import FINISHED_TREES, Page


def show(request: Request, page: Page, **context: Any) -> HttpResponse:
    frame = page.fresh()
    context |= {"page": page, "frame": frame, "token": request.token}
    return HttpResponse(assemble(render_to_string(f"{page.name}.html", context), frame))


def number(request: Request, name: str, default: int) -> int:
    asked = request.GET.get(name, "").strip()
    if not asked.isdecimal() or len(asked) >= 16:
        return default
    return int(asked) or default


@require_safe
def overview(request: Request) -> HttpResponse:
    count = min(number(request, "trees", FINISHED_TREES), limits.LIST_ITEMS)
    return show(request, Page("overview", finished=count))


@require_safe
def inbox_page(request: Request) -> HttpResponse:
    return show(request, Page("inbox"))


@require_safe
def item(request: Request, id: str) -> HttpResponse:
    return show(request, Page("item", item_id=id), item=inbox.item(id))


@require_safe
def session(request: Request, id: str) -> HttpResponse:
    found = trees.session(id)
    found.needs_transcript |= found.pruned and found.server.supports(sources.Transcripts)
    # While nothing can be written, what is stored can still be read.
    with suppress(*health.OUTAGES):
        if not health.problems.get("database"):
            mirror.open_session(found)
            if found.needs_transcript:
                mirror.want_transcript(id)
            if (found.needs_transcript or found.your_turn) and request.token.role == Token.Role.OPERATOR:
                mirror.mark_opened(id)
    root = trees.by_id([found.root_id])[found.root_id] if found.parent_id else found
    budget = budget_of(budgets.applying_to(root), root)
    return show(request, Page("session", id), session=found, budget=budget)


@require_safe
def servers(request: Request) -> HttpResponse:
    return show(request, Page("servers"))
