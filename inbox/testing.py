"""For your own tests: a whole Sessionsite behind Django's test client, with no server, socket or sleep.

See docs/testing.md.
"""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from unittest.mock import patch

import httpx2
from django.test import Client, TestCase, override_settings

from inbox import defaults, limits, sources
from inbox.accounts import access
from inbox.client.agent import Agent, Request, Session
from inbox.lib import threads
from inbox.store.batch import writing
from inbox.sync import agents
from inbox.web.guard import KEY_HEADER, cookie_name


def kit_settings(data: Path) -> dict[str, Any]:
    """What a kit overrides. Your other settings stay in force, the database included."""
    return {
        "DATA": data,
        "OPENCODE_FOLDER": data / "opencode",
        "CLAUDE_FOLDER": data / "claude",
        "PUBLIC_URL": "",
        "SUB_PATH": "",
        "STATIC_URL": "/static/",
        "TEAM": False,
        "ASSETS": defaults.ASSETS,
        "CACHES": defaults.CACHES,
        "STALL_SECONDS": defaults.STALL_SECONDS,
        "NOTIFY_SECONDS": defaults.NOTIFY_SECONDS,
        "ROOT_URLCONF": defaults.ROOT_URLCONF,
        "MIDDLEWARE": defaults.MIDDLEWARE,
        "TEMPLATES": defaults.TEMPLATES,
        "DATA_UPLOAD_MAX_MEMORY_SIZE": defaults.DATA_UPLOAD_MAX_MEMORY_SIZE,
    }


class Kit:
    """Use it in a `with` block, in a test that may use the database."""

    def __enter__(self) -> Self:
        self._agents: dict[str, Agent] = {}
        self._patches = ExitStack()
        data = self._patches.enter_context(TemporaryDirectory(prefix="sessionsite-"))
        self._patches.enter_context(override_settings(**kit_settings(Path(data))))
        self._patches.enter_context(patch.object(threads, "inline", True))
        self._patches.enter_context(patch.object(limits, "WAIT_SECONDS", 0))
        offline = sources.Unreachable("A test reaches no server.")
        for client_class, method in {kind.network_call for kind in sources.SERVER_KINDS}:
            self._patches.enter_context(patch.object(client_class, method, side_effect=offline))
        return self

    def __exit__(self, *error: object) -> None:
        self._patches.close()

    @cached_property
    def browser(self) -> Client:
        """A signed-in operator, for pages and their forms."""
        return self.sign_in()

    @cached_property
    def api(self) -> Client:
        """An operator's token, for the JSON API."""
        return self.with_token()

    def sign_in(self, role: str = "operator") -> Client:
        with writing() as batch:
            cookie, key = access.sign_in(batch, access.owner(), role)
        client = Client(headers={KEY_HEADER: key})
        client.cookies[cookie_name("testserver")] = cookie
        return client

    def with_token(self, role: str = "operator", project: str = "shop") -> Client:
        token = agents.new_token(project) if role == "agent" else access.new_token(role)
        return Client(headers={"Authorization": f"Bearer {token}"})

    def agent(self, project: str = "shop") -> Agent:
        """The real client, with a new token. Where it would block, it raises TimeoutError at once."""
        token = agents.new_token(project)
        transport = httpx2.MockTransport(relay)
        return Agent("http://testserver", token, timeout=0, outage_timeout=0, transport=transport)

    def session(self, title: str, project: str = "shop") -> Session:
        """A running top-level session."""
        if project not in self._agents:
            self._agents[project] = self.agent(project)
        return self._agents[project].session(title)

    def inbox(self, state: str = "pending") -> list[dict[str, Any]]:
        return self.api.get("/api/inbox", {"state": state, "limit": "1000"}).json()["items"]

    def decide(self, item: Request | dict[str, Any] | str, action: str, **fields: Any) -> dict[str, Any]:
        """Decides through the API, and fails the test if that is refused."""
        id = item.id if isinstance(item, Request) else item["id"] if isinstance(item, dict) else item
        response = self.api.post(f"/api/inbox/{id}/decide", {"action": action} | fields, "application/json")
        if response.status_code != 200:
            raise AssertionError(response.json()["detail"])
        return response.json()


def relay(request: httpx2.Request) -> httpx2.Response:
    client = Client(headers={"Authorization": request.headers["Authorization"]})
    response: Any = client.generic(request.method, request.url.raw_path.decode(), request.content, "application/json")
    return httpx2.Response(response.status_code, headers=dict(response.headers), content=response.content)


class SessionsiteTestCase(TestCase):
    """Gives each test a `Kit`, as `self.sessionsite`."""

    def setUp(self) -> None:
        super().setUp()
        self.sessionsite = self.enterContext(Kit())
