"""The Search page."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from inbox.queries import fulltext, projects, search, site, unloaded
from inbox.sync import backfill
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import done, page_response


@require_safe
def page(request: Request) -> HttpResponse:
    form = forms.SearchForm.read(request.GET)
    hits, more = search.find(form["q"], form["project"], form["server"], form["state"], form["page"])
    context = {
        "filters": {"q": form["q"], "project": form["project"], "server": form["server"] or "", "state": form["state"]},
        "hits": hits,
        "more": more,
        "number": form["page"],
        "phrases": fulltext.phrases(form["q"]),
        "states": search.STATES,
        "projects": projects.paths(),
        "servers": site.all_servers(),
        "unloaded": unloaded.summary(form["project"], form["server"])
        if form["q"]
        else unloaded.Unloaded(0, loadable=False),
    }
    return page_response(request, Page("search"), **context)


@require_POST
def load_transcripts(request: Request) -> HttpResponse:
    form = forms.LoadTranscriptsForm.read(request.POST)
    backfill.load_all(form["project"], form["server"])
    return done("Loading. Search again in a moment.")
