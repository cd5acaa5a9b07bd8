"""The forms for notification addresses, on the Settings page."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from inbox.notifications import addresses
from inbox.web import forms
from inbox.web.guard import Request


@require_POST
def add_address(request: Request) -> HttpResponse:
    form = forms.NotificationAddressForm.read(request.POST)
    addresses.add(form["url"], form["name"], form["commands"], request.token.person)
    return HttpResponseClientRefresh()


@require_POST
def try_address(request: Request, id: int) -> HttpResponse:
    addresses.send_test(id)
    return HttpResponse("Sent.")


@require_POST
def remove_address(request: Request, id: int) -> HttpResponse:
    addresses.remove(id)
    return HttpResponseClientRefresh()
