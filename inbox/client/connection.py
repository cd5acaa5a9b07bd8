"""The Python client's calls to the site, and how they last through an outage."""

import json
import logging
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx2
import tenacity

from inbox.lib import addresses

log = logging.getLogger(__name__)

POLL_SECONDS = 20
# Until the site has answered once, the address may simply be wrong.
FIRST_CONTACT_SECONDS = 30
LONGEST_PAUSE_SECONDS = 5
WARN_AT_ATTEMPT = 6


class Refused(Exception):
    """Sessionsite said no, and the message says why."""


class Busy(Refused):
    """Sessionsite said "not now"."""


def was_not_processed(error: BaseException) -> bool:
    """Whether a call surely did nothing, and may work later."""
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.status_code in (429, 503)
    return isinstance(error, Busy | httpx2.ConnectError | httpx2.ConnectTimeout)


def may_work_later(error: BaseException) -> bool:
    """Unlike `was_not_processed`, this includes a call that the site processed, but whose answer was lost."""
    if isinstance(error, httpx2.HTTPStatusError) and error.response.is_server_error:
        return True
    return was_not_processed(error) or isinstance(error, httpx2.TransportError | json.JSONDecodeError)


def warn_once(attempt: tenacity.RetryCallState) -> None:
    # Warn only after several attempts, so that a quick restart of the site logs nothing.
    if attempt.attempt_number == WARN_AT_ATTEMPT and attempt.outcome:
        log.warning("Sessionsite does not take our calls; still trying. %r", attempt.outcome.exception())


def retrying(seconds: float, when: Callable[[BaseException], bool]) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(when),
        stop=tenacity.stop_after_delay(seconds),
        # Random, so that a thousand agents do not all come back at the same moment.
        wait=tenacity.wait_random_exponential(0.2, LONGEST_PAUSE_SECONDS),
        before_sleep=warn_once,
        reraise=True,
    )


class Connection:
    def __init__(self, url: str, token: str, outage_timeout: float, transport: httpx2.BaseTransport | None) -> None:
        self.outage_timeout = outage_timeout
        self.http = httpx2.Client(
            base_url=f"{addresses.clean(url)}/api/agent/",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=60,
            # Each session that waits holds a socket, and a report must not queue behind them.
            transport=transport or httpx2.HTTPTransport(limits=httpx2.Limits(max_connections=None)),
        )
        self.has_answered = False
        # Set when a call runs out of retries. Later calls then fail at once, so leaving nested `with` blocks is quick.
        self.has_given_up = False

    def send_once(self, method: str, path: str, body: Any = None, query: dict[str, Any] | None = None) -> Any:
        response = self.http.request(method, path, json=body, params=query)
        from_site = "json" in response.headers.get("content-type", "")
        self.has_answered |= from_site
        if response.is_client_error and from_site:
            refusal = Busy if response.status_code == 429 else Refused
            raise refusal(response.json()["detail"])
        answer = response.raise_for_status().json()
        self.has_given_up = False
        return answer

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: dict[str, Any] | None = None,
        *,
        repeatable: bool = True,
        for_ever: bool = False,
    ) -> Any:
        """Retries until the site accepts the call. `repeatable` says that the site may safely get it twice."""
        when = may_work_later if repeatable else was_not_processed
        try:
            return retrying(math.inf if for_ever else self.retry_seconds(), when)(
                self.send_once, method, path, body, query
            )
        except Exception as error:
            self.has_given_up |= when(error)
            raise

    def retry_seconds(self) -> float:
        if self.has_given_up:
            return 0
        return self.outage_timeout if self.has_answered else min(self.outage_timeout, FIRST_CONTACT_SECONDS)

    def polls(self, path: str, query: dict[str, Any], seconds: float) -> Iterator[Any]:
        """Each answer of a long poll that is renewed, through any outage, until `seconds` are up."""
        deadline = time.monotonic() + seconds

        def seconds_left() -> float:
            return max(deadline - time.monotonic(), 0)

        def poll() -> Any:
            return self.send_once("GET", path, query=query | {"wait": min(seconds_left(), POLL_SECONDS)})

        while True:
            try:
                answer = retrying(seconds_left(), may_work_later)(poll)
            except Exception as error:
                if may_work_later(error):
                    return
                raise
            yield answer
            if not seconds_left():
                return
