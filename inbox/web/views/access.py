"""Signing in, the Access page, and the health check."""

from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from inbox import clock, limits
from inbox.accounts import access, people
from inbox.queries import site
from inbox.refusals import Refusal
from inbox.store import health
from inbox.web import errors, forms
from inbox.web.guard import Request, cookie_name, for_viewers, public
from inbox.web.live.page import Page
from inbox.web.responses import page_response


@public
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    problems = dict(health.problems)
    # Without Redis a worker is slower but still correct, so it reports healthy to the load balancer.
    ok = not problems.keys() - {health.REDIS}
    return JsonResponse({"ok": ok, "problems": sorted(set(problems.values()))}, status=200 if ok else 503)


@public
@require_GET
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    return signed_in(request, *access.use_link(secret))


def signed_in(request: HttpRequest, cookie: str, key: str, next_path: str = "") -> HttpResponse:
    # A fragment is never sent to a server. The loader moves the key into localStorage, which ports do not share.
    fragment = {"key": key, "next": next_path} if next_path else {"key": key}
    response = HttpResponseRedirect(f"{reverse('overview')}#{urlencode(fragment)}")
    response.set_cookie(
        cookie_name(request.get_host()),
        cookie,
        max_age=access.SIGN_IN_LIFE // clock.SECOND,
        path=reverse("overview"),
        secure=settings.PUBLIC_URL.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response


@public
@require_http_methods(["GET", "POST"])
def sign_in(request: Request) -> HttpResponse:
    if request.method == "GET":
        return errors.sign_in_page(request, "Sign in", 200)
    form = forms.SignInForm.read(request.POST)
    try:
        return signed_in(request, *people.sign_in(form["name"], form["password"]), form["next"])
    except Refusal as refusal:
        return errors.sign_in_page(request, str(refusal), refusal.status, form["name"], form["next"])


@require_safe
def page(request: Request) -> HttpResponse:
    tokens = site.credentials(request.token)[: limits.LIST_ITEMS]
    return page_response(request, Page("access"), tokens=[access.capped(token) for token in tokens])


@for_viewers
@require_POST
def revoke(request: Request, id: int) -> HttpResponse:
    access.revoke(id, request.token)
    return HttpResponseClientRefresh()
