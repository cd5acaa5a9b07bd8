"""HTTP to one OpenCode server, with every failure turned into a sentence for a person."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx2

from inbox import events, limits
from inbox.sources.interface import Gone, Rejected, SourceError, TryAgain, Unreachable

T = TypeVar("T")

TIMEOUT = 10
DEFAULT_USERNAME = "opencode"


class Client:
    def __init__(self, url: str, password: str, username: str = DEFAULT_USERNAME) -> None:
        self.url = url
        self.options: dict[str, Any] = {
            "base_url": url,
            "auth": (username, password) if password else None,
            "trust_env": False,  # a proxy from the environment would be handed the password
            "headers": {"Accept-Encoding": "identity"} if url.startswith("http://127.") else {},
        }
        self.http = httpx2.Client(**self.options)

    def call(self, method: str, path: str, /, body: Any = None, timeout: float = TIMEOUT, **query: Any) -> Any:
        return self.request(method, path, body, timeout, **query)[0]

    def request(
        self, method: str, path: str, /, body: Any = None, timeout: float = TIMEOUT, **query: Any
    ) -> tuple[Any, httpx2.Headers]:
        params = {name: value for name, value in query.items() if value is not None}
        with self.failures():
            response = self.http.request(method, path, json=body, params=params, timeout=timeout)
        self.check(response)
        if response.status_code == 204:
            return None, response.headers
        try:
            return events.loads(response.text), response.headers
        except (ValueError, RecursionError):
            raise not_opencodes(response.status_code) from None

    async def stream(self, path: str, heartbeat: float) -> AsyncGenerator[str, None]:
        timeout = httpx2.Timeout(TIMEOUT, read=heartbeat * 2.5)
        with self.failures():
            async with (
                httpx2.AsyncClient(**self.options, timeout=timeout) as http,
                http.sse(path, max_event_size=limits.EVENT_BYTES) as source,
            ):
                if source.response.is_error:
                    await source.response.aread()
                    self.check(source.response)
                async for event in source:
                    yield event.data

    def check(self, response: httpx2.Response) -> None:
        status = response.status_code
        if status < 300:
            return
        if status == 401:
            problem = "refused the password" if self.options["auth"] else "needs its password"
            raise Unreachable(
                f"OpenCode at {self.url} {problem}; give it, and any user name, on the Servers page.", status
            )
        if status == 429:
            raise TryAgain(f"{self.url} is taking too many calls; try again in a moment.", status)
        if status == 503:
            raise SourceError(f"OpenCode at {self.url} is not ready yet; try again in a moment.", status)
        name, message = own_error(response)
        if not name:
            raise SourceError(
                f"{self.url} answered {status}; if it is a proxy, check that OpenCode runs behind it.", status
            )
        sentence = f"OpenCode answered {status}: {message or name}."
        if status >= 500:
            raise SourceError(sentence, status)
        if status == 404 or name == "FormAlreadySettledError":
            raise Gone(sentence, status)
        raise Rejected(sentence, status)

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.InvalidURL, UnicodeError):
            raise Unreachable(f"Nothing answers at {self.url}; start OpenCode there, or check the address.") from None
        except httpx2.TimeoutException:
            raise SourceError(f"OpenCode at {self.url} has gone silent; check that it still runs.") from None
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.SSEError) and "limit" in str(error):
                size = f"{limits.EVENT_BYTES // 2**20} MB"
                raise SourceError(f"OpenCode at {self.url} sent an event of more than {size}; it is skipped.") from None
            raise SourceError(f"The connection to {self.url} broke; check that OpenCode runs there.") from None


def own_error(response: httpx2.Response) -> tuple[str, str]:
    """The name and message of an error in either of OpenCode's two formats. A proxy's error has neither."""
    try:
        body = events.loads(response.text)
    except (ValueError, RecursionError):
        return "", ""
    match body:
        case {"_tag": str(name), **details} | {"name": str(name), "data": {**details}}:
            return name[:300], str(details.get("message", ""))[:300].rstrip(".")
    return "", ""


def not_opencodes(status: int = 200) -> SourceError:
    return SourceError("The answer was cut off, or did not come from OpenCode.", status)


def expect(kind: type[T], answer: Any) -> T:
    """JSON from a proxy or another program must not pass for an empty list of requests, sessions or messages."""
    if not isinstance(answer, kind):
        raise not_opencodes()
    return answer
