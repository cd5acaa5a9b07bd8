"""Forms. Each answers with a line for the form to show; the socket brings the change itself."""

from django.http import HttpResponse
from django.utils.html import escape
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from inbox.control import prompts, stopping
from inbox.decisions import decide
from inbox.events import storable
from inbox.queries import inbox
from inbox.refusals import Refusal
from inbox.sync import servers
from inbox.web.guard import Request


def field(request: Request, name: str) -> str:
    return storable(request.POST.get(name, ""))


def done(words: str = "") -> HttpResponse:
    return trigger_client_event(HttpResponse(escape(words)), "done")


@require_POST
def decide_item(request: Request, id: str) -> HttpResponse:
    item, action, answers = inbox.item(id), field(request, "action") or "answer", []
    for index in range(len(item.questions)):
        chosen, own = storable(request.POST.getlist(f"q{index}")), field(request, f"own{index}").strip()
        if picked := field(request, "pick"):
            chosen, own = [picked], ""
        answers.append([*chosen, own])
    # A card under review has a box for each thing that can be typed.
    box = {"allow": "wording", "always": "wording", "answer": "answer"}.get(action, "text")
    # To `decide`, no text means no edit, which would send the very words that the person removed.
    if box == "wording" and box in request.POST and not field(request, box).strip():
        raise Refusal("The wording is empty. Type what should be sent, or deny it.")
    also = [other for ids in storable(request.POST.getlist("also")) for other in ids.split()]
    decide.decide(id, action, request.token.person, field(request, box), answers, also)
    return done()


@require_POST
def stop(request: Request, id: str) -> HttpResponse:
    stopping.stop(id, request.token.person)
    return done()


@require_POST
def send_message(request: Request, id: str) -> HttpResponse:
    prompts.send_message(id, field(request, "text"), request.token.person)
    return done()


@require_POST
def wake(request: Request, id: str) -> HttpResponse:
    prompts.wake(id)
    return done()


@require_POST
def add_server(request: Request) -> HttpResponse:
    servers.add(field(request, "address"), field(request, "password"), field(request, "username"))
    return done()


@require_POST
def remove_server(request: Request, id: int) -> HttpResponse:
    servers.remove(id)
    return done()
