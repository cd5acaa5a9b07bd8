"""The JSON API. `web.guard` has checked the token before any of this runs."""

from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer

from inbox import events, limits
from inbox.api import agents, people, usage
from inbox.lib import nesting
from inbox.refusals import Overloaded, Refusal
from inbox.store import health
from inbox.web import errors


class JsonParser(Parser):
    """Refuses deep nesting, and parses the body into values that the database can store."""

    def parse_body(self, request: HttpRequest) -> Any:
        text = request.body.decode("utf-8-sig")
        if nesting.is_too_deep(text, limits.JSON_DEPTH):
            raise Refusal(f"The body's arrays and objects may be nested at most {limits.JSON_DEPTH} levels deep.")
        return events.loads(text)


class Bearer(HttpBearer):
    def __call__(self, request: HttpRequest) -> Any:
        return getattr(request, "token", None)

    def authenticate(self, request: HttpRequest, token: str) -> None:
        """Unused: this class is here to put the scheme in the OpenAPI document."""


api = NinjaAPI(title="Sessionsite", urls_namespace="api", docs_url=None, parser=JsonParser(), auth=Bearer())
api.add_router("", people.router)
api.add_router("", usage.router)
api.add_router("/agent", agents.router)
for outage in health.OUTAGES:
    api.add_exception_handler(outage, errors.unavailable)  # type: ignore[arg-type]
api.add_exception_handler(Refusal, errors.refused)  # type: ignore[arg-type]
api.add_exception_handler(RequestDataTooBig, errors.bad_request)  # type: ignore[arg-type]


@api.exception_handler(Overloaded)
def handle_overloaded(request: HttpRequest, error: Overloaded) -> HttpResponse:
    response = errors.refused(request, error)
    # The server is short of sockets, so the caller must not keep this connection open.
    response["Connection"] = "close"
    response["Retry-After"] = "2"
    return response


@api.exception_handler(ValidationError)
def handle_validation_error(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problem = error.errors[0]
    path = list(problem["loc"][1:])
    if path[1:2] == ["events"] and len(path) > 2:
        # Pydantic's path names the event's type after its index. Drop that, or say "type" if the type is what is wrong.
        path[3:4] = ["type"] if problem["type"].startswith("union_tag") else []
    dotted_path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    field = dotted_path.removeprefix(".body").lstrip(".") or "The body"
    return errors.answer(request, 422, f"{field}: {problem['msg']}.")


@api.exception_handler(HttpError)
def handle_parse_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    # Ninja wraps whatever the parser raises.
    if isinstance(error.__cause__, Refusal):
        return errors.refused(request, error.__cause__)
    return errors.answer(request, 422, "The body is not JSON in UTF-8.")
