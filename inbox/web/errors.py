"""A refusal, in the form that its caller can read: JSON, a line for a form, or a page."""

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html

from inbox import limits
from inbox.queries import site
from inbox.refusals import Refusal
from inbox.store import health

TOO_BIG = f"A request holds at most {limits.BODY_BYTES // 2**20} MB."


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith(f"{settings.SUB_PATH}/api/")


def answer(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if wants_json(request):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return JsonResponse({"detail": message}, status=status, headers=headers)
    if getattr(request, "htmx", False):
        return HttpResponse(format_html('<span class="problem">{}</span>', message), status=status)
    if status == 401:
        is_sign_in = request.path.startswith(reverse("sign_in"))
        next_path = "" if is_sign_in else request.get_full_path().removeprefix(reverse("overview"))
        return sign_in_page(request, message, status, next_path=next_path)
    return render(request, "error.html", {"message": message}, status=status)


def sign_in_page(request: HttpRequest, message: str, status: int, name: str = "", next_path: str = "") -> HttpResponse:
    try:
        context = {"message": message, "name": name, "next_path": next_path, "passwords": site.has_passwords()}
    except health.OUTAGES as error:
        return unavailable(request, error)
    return render(request, "sign_in.html", context, status=status)


def unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    response = answer(request, 503, health.outage(error))
    # `health.outage` reports an outage once, where Django would log every request that it fails.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return answer(request, refusal.status, str(refusal))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return answer(request, 400, "This site does not go by that host name; set SESSIONSITE_URL to its address.")
    if isinstance(exception, RequestDataTooBig):
        return answer(request, 413, TOO_BIG)
    return answer(request, 400, "That request could not be read.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return answer(request, 404, "There is nothing at this address.")


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    response = answer(request, 405, f"This address takes only {allowed}.")
    response["Allow"] = allowed
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    return answer(request, 500, "Something went wrong in Sessionsite; its terminal shows what.")
