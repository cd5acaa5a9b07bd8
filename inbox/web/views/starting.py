"""The New session page."""

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from inbox import sources
from inbox.control import starting
from inbox.queries import folders
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import page_response
from inbox.web.templating import macros


@require_safe
def page(request: Request) -> HttpResponse:
    servers = folders.servers()
    startable = [kind for kind in sources.FOLLOWED_KINDS if issubclass(kind.source_class, sources.Starting)]
    return page_response(
        request,
        Page("new"),
        servers=servers,
        folders=list(folders.known(servers)),
        startable_names=list(dict.fromkeys(kind.source_class.name for kind in startable)),
        terminal_kinds=[kind for kind in sources.FOLLOWED_KINDS if kind not in startable],
    )


@require_POST
def choices(request: Request) -> HttpResponse:
    """A POST, since asking makes the server load the folder."""
    form = forms.NewSessionForm.read(request.POST)
    known = starting.find_place(form["folder"], form["server"]).choices if form["folder"] else sources.Choices([], [])
    return HttpResponse(macros("starting").choices(known, form["agent"], form["model"]))


@require_POST
def start(request: Request) -> HttpResponse:
    form = forms.NewSessionForm.read(request.POST)
    session = starting.start(
        form["folder"], form["server"], form["text"], request.token.person, form["agent"], form["model"]
    )
    return trigger_client_event(HttpResponseClientRedirect(reverse("session", args=[session.id])), "done")
