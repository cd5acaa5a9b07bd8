"""HTTP to one OpenCode server, with every failure turned into a sentence for a person."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from inbox import events, limits
from inbox.sources.interface import Gone, Rejected, SourceError, Unreachable

TIMEOUT = 10


class Client:
    def __init__(self, url: str, password: str) -> None:
        self.url = url
        self.options: dict[str, Any] = {
            "base_url": url,
            "auth": ("opencode", password) if password else None,
            "trust_env": False,  # a proxy from the environment would be handed the password
            "headers": {"Accept-Encoding": "identity"} if url.startswith("http://127.") else {},
        }
        self.http = httpx2.Client(**self.options)

    def call(self, method: str, path: str, body: Any = None, timeout: float = TIMEOUT, **query: Any) -> Any:
        return self.request(method, path, body, timeout, **query)[0]

    def request(
        self, method: str, path: str, body: Any = None, timeout: float = TIMEOUT, **query: Any
    ) -> tuple[Any, httpx2.Headers]:
        params = {name: value for name, value in query.items() if value is not None}
        with self.failures():
            response = self.http.request(method, path, json=body, params=params, timeout=timeout)
        self.check(response)
        if not response.content:
            return None, response.headers
        try:
            return events.loads(response.text), response.headers
        except (ValueError, RecursionError):
            raise Rejected(f"{self.url} did not answer as OpenCode does; check the address.") from None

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
        if status == 401:
            cure = "refused the password; give the right one" if self.options["auth"] else "needs its password; give it"
            raise Rejected(f"OpenCode at {self.url} {cure} on the Servers page.", status)
        if status == 503:
            raise Rejected(f"OpenCode at {self.url} is not ready yet; try again in a moment.", status)
        if status >= 502:
            raise SourceError(f"A proxy at {self.url} answered {status}; check that OpenCode runs behind it.", status)
        if status >= 300:
            error = Gone if status in (404, 409) else Rejected
            raise error(f"OpenCode answered {status}{complaint(response)}.", status)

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


def complaint(response: httpx2.Response) -> str:
    try:
        body = events.loads(response.text)
        return f": {str(body.get('message') or body['data']['message'])[:300].rstrip('.')}"
    except (ValueError, LookupError, AttributeError, TypeError):
        return ""
