"""A session's page, and what it fetches when the person asks for more of the transcript."""

from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inbox import limits, sources
from inbox.lib import terminal
from inbox.models import Entry, Token
from inbox.queries import transcripts, trees
from inbox.refusals import NotTaken
from inbox.safeguards import budgets
from inbox.safeguards.budget_stops import budget_of
from inbox.store import health
from inbox.sync import backfill, live_output
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live import transcript
from inbox.web.live.frames import Frame
from inbox.web.live.page import Page
from inbox.web.responses import frame_response, page_response
from inbox.web.templating import macros


@require_safe
def page(request: Request, id: str) -> HttpResponse:
    session = trees.session(id)
    session.needs_transcript |= session.pruned and session.server.supports(sources.Transcripts)
    # The page must open even while the database cannot be written.
    with suppress(*health.OUTAGES):
        if not health.problems.get("database"):
            backfill.open_session(session)
            if session.needs_transcript:
                backfill.want_transcript(id)
            if (session.needs_transcript or session.your_turn) and request.token.role == Token.Role.OPERATOR:
                backfill.mark_opened(id)
    root = trees.by_id([session.root_id])[session.root_id] if session.parent_id else session
    budget = budget_of(budgets.applying_to(root), root)
    return page_response(request, Page("session", id), session=session, budget=budget)


@require_safe
def older(request: Request, id: str) -> HttpResponse:
    form = forms.OlderEntriesForm.read(request.GET)
    frame = Frame()
    transcript.draw_window(frame, trees.session(id), form["before"])
    return frame_response(frame)


@require_safe
def entry_body(request: Request, id: int) -> HttpResponse:
    entry = transcripts.entry(id)
    text = entry.text
    if not text and live_output.is_offered(entry):
        with suppress(sources.SourceError):
            text = live_output.so_far(entry)
    return HttpResponse(macros("transcript").body(entry, text))


@require_safe
def ending(request: Request, id: int) -> HttpResponse:
    """The last lines that a running command has printed. No content means that there will be none."""
    entry = transcripts.entry(id)
    if not live_output.is_offered(entry):
        return HttpResponse(status=204)
    try:
        text = live_output.so_far(entry)
    except sources.SourceError as error:
        raise NotTaken(f"Its output could not be fetched. {error}") from None
    return HttpResponse(macros("output").ending(text).strip())


@require_safe
def whole_text(request: Request, id: int) -> HttpResponse:
    entry = transcripts.entry(id)
    server = entry.session.server
    if entry.cut and not server.supports(sources.Transcripts):
        raise NotTaken("Only its start and end are stored here. Only the agent that reported it has the rest.")
    try:
        text = server.require(sources.Transcripts).entry_text(entry.session.ref, entry.key) if entry.cut else entry.text
    except sources.SourceError as error:
        raise NotTaken(f"Only its start and end are stored here, and the rest could not be fetched. {error}") from None
    if entry.kind != Entry.Kind.PROMPT and terminal.has_codes(text) and "raw" not in request.GET:
        if len(text) <= limits.COLOURED_OUTPUT and text.count("\n") <= limits.COLOURED_LINES:
            title = entry.summary if entry.kind == Entry.Kind.CALL else entry.kind.capitalize()
            return render(request, "output.html", {"entry": entry, "text": text, "title": title or entry.name})
        text = terminal.without_codes(text)
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
