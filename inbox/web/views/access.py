from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from inbox.actions import access
from inbox.web.guard import Request, cookie_name, for_viewers, public

YEAR = 365 * 24 * 3600


@public
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"ok": True})


@public
@require_GET
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    return signed_in(request, *access.use_link(secret))


def signed_in(request: HttpRequest, cookie: str, key: str) -> HttpResponse:
    # A fragment is never sent to a server. The page moves the key into localStorage, which ports do not share.
    response = HttpResponseRedirect(f"{reverse('overview')}#key={key}")
    response.set_cookie(
        cookie_name(request.get_host()),
        cookie,
        max_age=YEAR,
        path=reverse("overview"),
        secure=settings.PUBLIC_URL.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response


@for_viewers
@require_POST
def sign_out(request: Request) -> HttpResponse:
    access.revoke(request.token.id)
    return HttpResponseClientRedirect(reverse("overview"))
