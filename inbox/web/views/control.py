"""What a person does to a session: stop it, write to it, resume it, archive it."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from inbox.control import archiving, prompts, resuming, steering, stopping, withdrawing
from inbox.queries import trees
from inbox.refusals import NotTaken
from inbox.sync import backfill
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.responses import done
from inbox.web.templating import macros


@require_POST
def stop(request: Request, id: str) -> HttpResponse:
    stopping.stop(id, request.token.person)
    return done()


@require_POST
def send_message(request: Request, id: str) -> HttpResponse:
    form = forms.MessageForm.read(request.POST)
    prompts.send_message(id, form["text"], request.token.person, form["agent"], form["model"])
    return done()


@require_POST
def choices(request: Request, id: str) -> HttpResponse:
    """A POST, since asking makes the server load the session's directory."""
    session = trees.session(id)
    try:
        offered = steering.choices(session)
    except NotTaken as refusal:
        return HttpResponse(macros("steering").opener(session, str(refusal)), status=refusal.status)
    return HttpResponse(macros("steering").choices(offered))


@require_POST
def withdraw(request: Request, id: str) -> HttpResponse:
    withdrawing.withdraw(id, request.token.person)
    return done()


@require_POST
def wake(request: Request, id: str) -> HttpResponse:
    prompts.wake(id)
    return done()


@require_POST
def resume(request: Request, id: int) -> HttpResponse:
    resuming.resume(id, request.token.person)
    return done()


@require_POST
def seen(request: Request, id: str) -> HttpResponse:
    backfill.mark_opened(trees.session(id).id)
    return done()


@require_POST
def archive(request: Request, id: str) -> HttpResponse:
    form = forms.ArchiveForm.read(request.POST)
    archiving.set_archived(id, form["archived"])
    return done()
