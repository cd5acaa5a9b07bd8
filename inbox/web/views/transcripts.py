"""What a page fetches only when the person opens it."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox import sources
from inbox.items import Action, Permission
from inbox.queries import inbox, transcripts, trees
from inbox.refusals import NotFound, NotTaken
from inbox.web.guard import Request
from inbox.web.live import rows, transcript
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def send(frame: Frame) -> HttpResponse:
    return HttpResponse(frame.json(), content_type="application/json")


@require_safe
def older(request: Request, id: str) -> HttpResponse:
    frame = Frame()
    transcript.window(frame, trees.session(id), request.GET.get("before", ""))
    return send(frame)


@require_safe
def finished(request: Request, id: str) -> HttpResponse:
    frame = Frame()
    rows.put(frame, trees.finished_children([id], rows.FOLDED))
    return send(frame)


@require_safe
def entry(request: Request, id: int) -> HttpResponse:
    return HttpResponse(macros("entries").body(transcripts.entry(id)))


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


@require_safe
def always(request: Request, id: str) -> HttpResponse:
    item = inbox.item(id)
    permission = item.content_if(Permission)
    if not (permission and permission.always):
        raise NotFound("This item has nothing that Always could save.")
    reach = item.server.require(sources.Always).always_reach(item.session.project_name, item.session.directory)
    return HttpResponse(macros("items/permission").always(item, reach, inbox.also_settled(item, Action.ALWAYS)))
