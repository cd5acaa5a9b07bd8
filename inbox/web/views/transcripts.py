"""A session's page, and what it fetches when the person asks for more of the transcript."""

from contextlib import suppress

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox import sources
from inbox.models import Token
from inbox.queries import transcripts, trees
from inbox.refusals import NotTaken
from inbox.safeguards import budgets
from inbox.safeguards.budget_stops import budget_of
from inbox.store import health
from inbox.sync import backfill
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live import transcript
from inbox.web.live.frames import Frame
from inbox.web.live.page import Page
from inbox.web.responses import frame_response, page_response
from inbox.web.templating import macros


@require_safe
def page(request: Request, id: str) -> HttpResponse:
    found = trees.session(id)
    found.needs_transcript |= found.pruned and found.server.supports(sources.Transcripts)
    # While nothing can be written, what is stored can still be read.
    with suppress(*health.OUTAGES):
        if not health.problems.get("database"):
            backfill.open_session(found)
            if found.needs_transcript:
                backfill.want_transcript(id)
            if (found.needs_transcript or found.your_turn) and request.token.role == Token.Role.OPERATOR:
                backfill.mark_opened(id)
    root = trees.by_id([found.root_id])[found.root_id] if found.parent_id else found
    budget = budget_of(budgets.applying_to(root), root)
    return page_response(request, Page("session", id), session=found, budget=budget)


@require_safe
def older(request: Request, id: str) -> HttpResponse:
    form = forms.OlderEntriesForm.read(request.GET)
    frame = Frame()
    transcript.window(frame, trees.session(id), form["before"])
    return frame_response(frame)


@require_safe
def entry(request: Request, id: int) -> HttpResponse:
    return HttpResponse(macros("transcript").body(transcripts.entry(id)))


@require_safe
def whole_text(request: Request, id: int) -> HttpResponse:
    found = transcripts.entry(id)
    server = found.session.server
    if found.cut and not server.supports(sources.Transcripts):
        raise NotTaken("Only its start and end are stored here. Only the agent that reported it has the rest.")
    try:
        text = server.require(sources.Transcripts).entry_text(found.session.ref, found.key) if found.cut else found.text
    except sources.SourceError as error:
        raise NotTaken(f"Only its start and end are stored here, and the rest could not be fetched. {error}") from None
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
