"""Who may do what. A view needs a person's credential unless it is marked `public`."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from asgiref.sync import iscoroutinefunction
from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port, validate_host
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from inbox.accounts import access, rates
from inbox.models import Token
from inbox.refusals import Forbidden, Refusal, Unauthorized
from inbox.store import health
from inbox.web import errors

View = TypeVar("View", bound=Callable[..., Any])

KEY_HEADER = "X-Sessionsite-Key"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Request(HttpRequest):
    """What a view gets, once the guard has let it through."""

    token: Token


def public(view: View) -> View:
    view.public = True  # type: ignore[attr-defined]
    return view


def for_viewers(view: View) -> View:
    """Marks a change that touches only the caller's own sign-in."""
    view.for_viewers = True  # type: ignore[attr-defined]
    return view


def cookie_name(host: str) -> str:
    """Ports share cookies, so two sites on one host need two names."""
    port = host.rpartition(":")[2]
    return f"sessionsite_{port}" if port.isdigit() and not settings.PUBLIC_URL else "sessionsite"


def own_origin(origin: str, host: str) -> bool:
    public = urlsplit(settings.PUBLIC_URL)
    if public.netloc and origin.partition("://")[2] == public.netloc:
        return origin == f"{public.scheme}://{public.netloc}"
    return origin in (f"http://{host}", f"https://{host}")


def headers_of(scope: dict[str, Any]) -> dict[str, str]:
    return {name.decode("latin1"): value.decode("latin1") for name, value in scope["headers"]}


def addressed_to_us(headers: dict[str, str]) -> bool:
    """Checks Host and Origin, for the websocket and the MCP endpoint, which Django's middleware does not see."""
    host = headers.get("host", "")
    known = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known and ("origin" not in headers or own_origin(headers["origin"], host))


def bearer(authorization: str) -> str:
    scheme, _, secret = authorization.strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def credential(authorization: str, cookie: str, key: str) -> Token | None:
    # Any other scheme is meant for a proxy in front of us, and a browser sends it along with our cookie.
    if secret := bearer(authorization):
        return access.find(secret, Token.Kind.API)
    return access.find_browser(cookie, key)


def identify(authorization: str, cookie: str, key: str) -> Token | None:
    """The credential, if it is a person's."""
    token = credential(authorization, cookie, key)
    return token if token and token.role != Token.Role.AGENT else None


class Guard(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405:
            response = errors.wrong_method(request, response["Allow"])
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def process_view(self, request: Request, view: Callable[..., Any], *args: Any) -> HttpResponse | None:
        try:
            check_address(request)
            if getattr(view, "public", False):
                return None
            if needs_loader(request):
                return render(request, "loader.html")
            admit(request, view)
        except (Refusal, DatabaseError, *health.OUTAGES) as error:
            if response := self.process_exception(request, error):
                return response
            raise
        if settings.TEAM and iscoroutinefunction(view) and not connection.in_atomic_block:
            # Each long poll would otherwise hold one of the pool's connections while it waits.
            connection.close()
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if health.is_damage(error):
            health.note_damage()
            return errors.answer(request, 503, health.DAMAGED)
        if isinstance(error, health.OUTAGES):
            return errors.unavailable(request, error)
        return errors.refused(request, error) if isinstance(error, Refusal) else None


def check_address(request: HttpRequest) -> None:
    host = request.get_host()
    if "Origin" in request.headers and not own_origin(request.headers["Origin"], host):
        raise Forbidden("That request came from another site.")
    if "%00" in request.get_full_path():
        raise Refusal("An address cannot hold a NUL character.")


def cookie_of(request: HttpRequest) -> str:
    return request.COOKIES.get(cookie_name(request.get_host()), "")


def needs_loader(request: HttpRequest) -> bool:
    """Whether a signed-in browser is opening an address, which it must do without its key. See static/js/loader.js."""
    opens_page = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
    cookie_only = KEY_HEADER not in request.headers and not bearer(request.headers.get("Authorization", ""))
    return opens_page and cookie_only and access.find(cookie_of(request), Token.Kind.BROWSER) is not None


def admit(request: Request, view: Callable[..., Any]) -> None:
    """Sets `request.token`, or refuses a caller whose credential does not allow this view."""
    headers = request.headers
    token = credential(headers.get("Authorization", ""), cookie_of(request), headers.get(KEY_HEADER, ""))
    if token is None:
        advice = "Pass a token from `sessionsite token` as `Authorization: Bearer <token>`."
        raise Unauthorized(advice if errors.wants_json(request) else "You are not signed in.")
    if request.path.startswith(f"{settings.SUB_PATH}/api/agent/"):
        if token.role != Token.Role.AGENT:
            raise Forbidden("This needs an agent's token, from `sessionsite token --role agent --project <project>`.")
    elif token.role == Token.Role.AGENT and request.path != f"{settings.SUB_PATH}/api/openapi.json":
        raise Forbidden("An agent's token cannot do this; use a viewer's or an operator's.")
    is_change = request.method not in ("GET", "HEAD")
    if is_change and token.role == Token.Role.VIEWER and not getattr(view, "for_viewers", False):
        raise Forbidden("A viewer can look, but not change anything.")
    if token.role == Token.Role.AGENT:
        rates.count_call(token.id)
    request.token = token
