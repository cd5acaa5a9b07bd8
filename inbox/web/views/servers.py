"""The Servers page."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from inbox.sync import folders, servers
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import done, page_response


@require_safe
def page(request: Request) -> HttpResponse:
    return page_response(request, Page("servers"))


@require_POST
def add_server(request: Request) -> HttpResponse:
    form = forms.ServerForm.read(request.POST)
    servers.add(form["address"], form["password"], form["username"])
    return done()


@require_POST
def remove_server(request: Request, id: int) -> HttpResponse:
    servers.remove(id)
    return done()


@require_POST
def follow_folder(request: Request, id: int) -> HttpResponse:
    folders.answer_offer(id, accepted=request.POST.get("follow") == "yes")
    return done()


@require_POST
def connect_folder(request: Request, id: int) -> HttpResponse:
    folders.set_connected(folders.with_id(id), request.POST.get("connect") == "yes")
    return done()
