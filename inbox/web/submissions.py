"""Every form acts once.

forms.js sends a random key with each form, and uses it again until it has had a response. So if the response is lost
and the person presses again, even after a reload or a restart of the site, we know the form and repeat the response.
"""

import hmac
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.http import HttpResponse

from inbox import clock
from inbox.models import Submission
from inbox.refusals import Conflict, Refusal
from inbox.store import health
from inbox.store.batch import writing
from inbox.web.guard import Request

KEY_HEADER = "Idempotency-Key"
REMEMBERED_FOR = clock.DAY
WAIT_SECONDS = 15

View = Callable[..., HttpResponse]


def once(view: View) -> View:
    @wraps(view)
    def view_once(request: Request, **arguments: Any) -> HttpResponse:
        if request.method != "POST" or KEY_HEADER not in request.headers or getattr(view, "public", False):
            return view(request, **arguments)
        submission = identify(request)
        if earlier := claim(submission):
            # The body is not stored, since it may hold a new credential.
            return HttpResponse("That was done already.", headers=earlier.headers)
        stored = Submission.objects.filter(key=submission.key, fingerprint=submission.fingerprint)
        try:
            response = view(request, **arguments)
        except (Refusal, *health.OUTAGES):
            with suppress(*health.OUTAGES), writing():
                stored.delete()
            raise
        # The form has acted, so its response must go out even if it cannot be stored.
        with suppress(*health.OUTAGES), writing():
            stored.update(headers={name: value for name, value in response.items() if name.startswith("HX-")})
        return response

    return view_once


def identify(request: Request) -> Submission:
    secret = f"{request.token.id} {request.headers[KEY_HEADER]}".encode()
    content = repr((request.path, list(request.POST.lists()))).encode()
    return Submission(
        key=hmac.digest(secret, b"", "sha256").hex(), fingerprint=hmac.digest(secret, content, "sha256").hex()
    )


def claim(submission: Submission) -> Submission | None:
    """Stores a new submission. For a repeat, returns the earlier one, once that has been carried out."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        with writing():
            Submission.objects.filter(created_at__lt=clock.now() - REMEMBERED_FOR).delete()
            earlier = Submission.objects.filter(key=submission.key, fingerprint=submission.fingerprint).first()
            if earlier is None:
                submission.save()
                return None
        if earlier.headers is not None:
            return earlier
        if time.monotonic() >= deadline:
            raise Conflict("This was sent before, and may have been done. Look first; pressing again sends it anew.")
        time.sleep(0.1)
