"""Finding, starting and putting away sessions, and their timelines."""

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from inbox.control import archiving, resuming, starting, withdrawing
from inbox.queries import fulltext, projects, search, site, timeline, trees, unloaded
from inbox.sync import backfill, mirror
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.templating import macros
from inbox.web.views.acts import done, field
from inbox.web.views.pages import number, show
from inbox.web.waterfall import Waterfall


@require_safe
def search_page(request: Request) -> HttpResponse:
    typed, project, state = (request.GET.get(name, "").strip() for name in ("q", "project", "state"))
    server, page = number(request, "server", 0), min(number(request, "page", 1), 100)
    hits, more = search.find(typed, project, server, state.lower(), page)
    context = {"hits": hits, "more": more, "number": page, "phrases": fulltext.phrases(typed), "states": search.STATES}
    filters = {"q": typed, "project": project, "server": server or "", "state": state.lower()}
    lists = {"projects": projects.paths(), "servers": site.all_servers()}
    context["unloaded"] = unloaded.summary(project, server) if typed else unloaded.Unloaded(0, loadable=False)
    return show(request, Page("search"), filters=filters, **context, **lists)


@require_POST
def load_transcripts(request: Request) -> HttpResponse:
    backfill.load_all(field(request, "project"), server_id(field(request, "server")))
    return done("Loading. Search again in a moment.")


@require_safe
def timeline_page(request: Request, id: str) -> HttpResponse:
    root = trees.session(trees.session(id).root_id)
    return show(request, Page("timeline"), root=root, chart=Waterfall(timeline.of_tree(root.id)))


@require_safe
def new(request: Request) -> HttpResponse:
    return show(request, Page("new"), places=trees.places())


def place(request: Request) -> tuple[str, int | None]:
    server, _, project = field(request, "place").partition(":")
    return project, server_id(server)


def server_id(typed: str) -> int | None:
    return int(typed) if typed.isdecimal() and len(typed) < 10 else None


@require_POST
def choices(request: Request) -> HttpResponse:
    """A POST, since asking loads the directory in OpenCode."""
    known = starting.choices(*place(request))
    return HttpResponse(macros("pages").choices(known, field(request, "agent"), field(request, "model")))


@require_POST
def start(request: Request) -> HttpResponse:
    text, agent, model = (field(request, name) for name in ("text", "agent", "model"))
    session = starting.start(*place(request), text, request.token.person, agent, model)
    return trigger_client_event(HttpResponseClientRedirect(reverse("session", args=[session.id])), "done")


@require_POST
def resume(request: Request, id: int) -> HttpResponse:
    resuming.resume(id, request.token.person)
    return done()


@require_POST
def withdraw(request: Request, id: str) -> HttpResponse:
    withdrawing.withdraw(id, request.token.person)
    return done()


@require_POST
def seen(request: Request, id: str) -> HttpResponse:
    mirror.mark_opened(trees.session(id).id)
    return done()


@require_POST
def archive(request: Request, id: str) -> HttpResponse:
    archiving.set_archived(id, field(request, "archived") == "yes")
    return done()
