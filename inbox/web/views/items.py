"""The inbox, an item's own page, and deciding."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from inbox import sources
from inbox.decisions import cascades, decide
from inbox.items import Action, Permission
from inbox.queries import inbox
from inbox.refusals import NotFound
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import done, page_response
from inbox.web.templating import macros


@require_safe
def page(request: Request) -> HttpResponse:
    return page_response(request, Page("inbox"))


@require_safe
def item_page(request: Request, id: str) -> HttpResponse:
    return page_response(request, Page("item", item_id=id), item=inbox.item(id))


@require_POST
def decide_item(request: Request, id: str) -> HttpResponse:
    form = forms.DecisionForm.read(request.POST, question_count=len(inbox.item(id).questions))
    decide.decide(id, form["action"], request.token.person, form["text"], form["answers"], form["also"])
    return done()


@require_safe
def always(request: Request, id: str) -> HttpResponse:
    item = inbox.item(id)
    permission = item.content_if(Permission)
    if not (permission and permission.always):
        raise NotFound("This item has nothing that Always could save.")
    reach = item.server.require(sources.Always).always_reach(item.session.project_name, item.session.directory)
    return HttpResponse(macros("items/permission").always(item, reach, cascades.also_settled(item, Action.ALWAYS)))
