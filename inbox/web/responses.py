"""The three things that a view answers with: a live page, some of its parts, or the result of a form."""

from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.html import escape
from django_htmx.http import trigger_client_event

from inbox.web.guard import Request
from inbox.web.live.frames import Frame, assemble
from inbox.web.live.page import Page


def page_response(request: Request, page: Page, **context: Any) -> HttpResponse:
    frame = page.fresh()
    context |= {"page": page, "frame": frame, "token": request.token}
    return HttpResponse(assemble(render_to_string(f"{page.name}.html", context), frame))


def frame_response(frame: Frame) -> HttpResponse:
    return HttpResponse(frame.json(), content_type="application/json")


def done(message: str = "") -> HttpResponse:
    """Tells a form that it succeeded, with a line to show. The change itself reaches the page over the websocket."""
    return trigger_client_event(HttpResponse(escape(message)), "done")
