"""The Settings page, and its forms for the agent tools."""

from django.http import HttpResponse
from django.utils.html import format_html
from django.views.decorators.http import require_POST, require_safe

from inbox.lib import addresses
from inbox.notifications import addresses as notification_addresses
from inbox.queries import site
from inbox.talk import policies, tool_access, tool_credentials
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import done, page_response


@require_safe
def page(request: Request) -> HttpResponse:
    remote = [
        (server, tool_credentials.address(server)) for server in site.servers() if not addresses.is_local(server.url)
    ]
    return page_response(request, Page("settings"), remote=remote, addresses=notification_addresses.listed())


@require_POST
def switch_tools(request: Request) -> HttpResponse:
    form = forms.ToolsForm.read(request.POST)
    return done(tool_access.switch(form["tools"]))


@require_POST
def plugin(request: Request, id: int) -> HttpResponse:
    return HttpResponse(format_html('<pre class="code">{}</pre>', tool_access.remote_plugin(id)))


@require_POST
def set_policies(request: Request) -> HttpResponse:
    form = forms.PoliciesForm.read(request.POST)
    policies.set_policies(form["project"], form["policies"], request.token.person)
    return HttpResponse("Saved.")
