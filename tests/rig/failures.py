"""Ways for one HTTP call to fail. None is a complete answer from OpenCode, so none may end or complete anything."""

from typing import NamedTuple

JSON, HTML = "application/json", "text/html"


class Failure(NamedTuple):
    status: int
    content_type: str
    body: bytes


FAILURES = {
    "500": Failure(500, JSON, b'{"name": "UnknownError", "data": {"message": "It broke."}}'),
    "429": Failure(429, "text/plain", b"Too Many Requests"),
    "HTML page": Failure(200, HTML, b"<!doctype html><title>Sign in</title>"),
    "HTML 404": Failure(404, HTML, b"<!doctype html><title>No such tunnel</title>"),
    "JSON 404": Failure(404, JSON, b'{"message": "No route matched."}'),
    "cut-off JSON": Failure(200, JSON, b'{"data": [{"id": "'),
    "empty body": Failure(200, JSON, b""),
}
