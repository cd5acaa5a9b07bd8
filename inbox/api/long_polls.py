"""A view's half of a long poll. The server's half is in inbox/server/long_polls.py."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from django.http import HttpRequest

from inbox.lib import threads
from inbox.store import waiting

T = TypeVar("T")
# Where the server puts a `DeferredWait` in the request's ASGI scope.
SCOPE_KEY = "inbox.deferred_wait"


@dataclass
class DeferredWait:
    """Lets a view return at once, and leave its waiting to the server."""

    # Set by the server when it calls the view again after the wait.
    is_over: bool = False
    # What ended the wait early, if anything did.
    failure: BaseException | None = None
    # Set by the view. Waits for a result or the timeout, and returns whether the view's response is now stale.
    wait_for_change: Callable[[], Awaitable[bool]] | None = None


async def poll(
    request: HttpRequest,
    read: Callable[[], T],
    is_ready: Callable[[T], object],
    seconds: float,
    subject: waiting.Subject,
) -> T:
    """Returns the result of `read` once `is_ready` accepts it, or after `seconds`.

    Use it only for a GET, since the server may run the view twice.
    """
    deferred: DeferredWait | None = getattr(request, "scope", {}).get(SCOPE_KEY)
    first = await threads.run(threads.waits, read)
    if deferred and deferred.failure and not is_ready(first):
        raise deferred.failure
    if is_ready(first) or not seconds or (deferred and deferred.is_over):
        return first
    latest = first

    def read_again() -> object:
        nonlocal latest
        latest = read()
        return is_ready(latest)

    async def wait_for_change() -> bool:
        waiting.check_capacity()
        await waiting.until(read_again, seconds, subject)
        return latest != first

    if deferred:
        deferred.wait_for_change = wait_for_change
    else:
        await wait_for_change()  # Django's test client has no server to wait for it
    return latest
