"""A client with which any Python agent can join a Sessionsite. It needs no Django. See docs/api.md."""

import itertools
import re
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Self

import httpx2

from inbox import addresses

POLL_SECONDS = 20
HEARTBEAT_SECONDS = 10
TIME_FIELDS = {"session": "updated_at", "state": "at", "entry": "at", "request": "at"}


class Refused(Exception):
    """Sessionsite said no, and the message says why."""


class Stopped(Exception):
    """A person has stopped the session. Leaving its `with` block reports that, and ends the exception."""

    def __init__(self, session: "Session") -> None:
        super().__init__(f"A person has stopped the session {session.id}.")
        self.session = session


@dataclass(frozen=True)
class Decision:
    """True if it was allowed or answered."""

    state: str
    reason: str = ""
    answers: list[list[str]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.state in ("allowed", "answered")


@dataclass(frozen=True)
class Message:
    id: str
    kind: str
    text: str
    framed: str
    sender_id: str | None
    ask_id: str | None


def describe(error: BaseException) -> str:
    return str(error) or type(error).__name__


class Agent:
    def __init__(
        self, url: str, token: str, *, timeout: float | None = None, transport: httpx2.BaseTransport | None = None
    ) -> None:
        """`timeout` is how long to wait for a person or another agent before raising TimeoutError."""
        self.timeout = timeout
        self._http = httpx2.Client(
            base_url=f"{addresses.clean(url)}/api/agent/",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=60,
            transport=transport or httpx2.HTTPTransport(retries=6),
        )
        self._closed, self._lock, self._time = threading.Event(), threading.Lock(), 0

    def __enter__(self) -> Self:
        """Within `with`, a thread tells the site that we are still here, however long a tool takes."""
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._http.close()

    def session(self, title: str, *, agent: str = "", model: str = "", directory: str = "") -> "Session":
        return Session(self, None, title, {"agent": agent, "model": model, "directory": directory})

    def request(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        response = self._http.request(method, path, json=body, params=query)
        if response.is_client_error and "json" in response.headers.get("content-type", ""):
            raise Refused(response.json()["detail"])
        return response.raise_for_status().json()

    def polls(self, path: str, **query: Any) -> Iterator[Any]:
        deadline = None if self.timeout is None else time.monotonic() + self.timeout
        while True:
            left = POLL_SECONDS if deadline is None else max(deadline - time.monotonic(), 0)
            # A restart of the site breaks the poll, but not the request that we wait on.
            with suppress(httpx2.ReadError, httpx2.RemoteProtocolError):
                yield self.request("GET", path, wait=min(left, POLL_SECONDS), **query)
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError(f"Nobody answered within {self.timeout} seconds.")

    def now(self) -> int:
        """Never the same twice, since the site orders our events by it."""
        with self._lock:
            self._time = max(self._time + 1, time.time_ns() // 1_000_000)
            return self._time

    def _beat(self) -> None:
        while not self._closed.wait(HEARTBEAT_SECONDS):
            with suppress(httpx2.HTTPError, Refused, RuntimeError):
                self.request("POST", "events", {"events": []})


class Session:
    """A running session. Leaving its `with` block reports it as finished, failed or stopped."""

    def __init__(self, agent: Agent, parent: "Session | None", title: str, about: dict[str, str]) -> None:
        self.agent, self.id, self._about = agent, f"s_{uuid.uuid4().hex}", about
        self._lineage: list[Session] = [*(parent._lineage if parent else ()), self]
        self._keys, self._cost = map(str, itertools.count()), 0.0
        self._unread: list[Message] = []
        self._delegation = parent and Call(parent, "subagent", {"description": title}, self.id)
        announced = {"type": "session", "title": title, "parent": parent and parent.id, "created_at": agent.now()}
        self.report(announced | about, {"type": "state", "state": "working"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, Stopped | KeyboardInterrupt):
            self.finish("stopped")
        else:
            self.finish("failed" if error else "idle", describe(error) if error else "")
        # A stop that was meant for a session further out must reach that session's block.
        return isinstance(error, Stopped) and self in error.session._lineage

    def finish(self, state: str = "idle", detail: str = "") -> None:
        with suppress(Stopped):
            self.report({"type": "state", "state": state, "detail": detail})
        if self._delegation:
            with suppress(Stopped):
                self._delegation.finish({"idle": "completed", "stopped": "interrupted"}.get(state, "failed"), detail)

    def resume(self) -> None:
        """Starts another run in a session that has finished."""
        self.report({"type": "state", "state": "working"})

    def report(self, *events: dict[str, Any]) -> None:
        """Posts raw events for this session."""
        batch = [{"session": self.id} | event for event in events]
        for event in batch:
            if name := TIME_FIELDS.get(event["type"]):
                event.setdefault(name, self.agent.now())
        self._check(self.agent.request("POST", "events", {"events": batch}))

    def child(self, title: str, **about: str) -> "Session":
        return Session(self.agent, self, title, self._about | about)

    def say(self, text: str, kind: str = "text") -> None:
        """Adds Markdown to the transcript; or a `prompt`, `thought` or `error`."""
        self.report({"type": "entry", "key": next(self._keys), "kind": kind, "text": text})

    def spend(self, dollars: float) -> None:
        self._cost += dollars
        self.report({"type": "session", "cost": self._cost})

    @contextmanager
    def call(self, tool: str, /, **input: Any) -> Iterator["Call"]:
        """Reports a tool call that runs for the length of the block. Set its `output` there."""
        call = Call(self, tool, input)
        try:
            yield call
        except Stopped:
            raise
        except Exception as error:
            call.finish("failed", describe(error))
            raise
        call.finish("failed" if call.refused else "completed", call.output)

    def request_approval(self, tool: str, /, **input: Any) -> "Request":
        return Request(self, {"kind": "permission", "action": tool, "input": input})

    def approve(self, tool: str, /, **input: Any) -> Decision:
        """Blocks until a person allows or denies it."""
        return self.request_approval(tool, **input).wait()

    def request_answer(self, text: str, options: Sequence[str] = ()) -> "Request":
        question = {"text": text, "required": True, "options": [{"label": label} for label in options]}
        return Request(self, {"kind": "question", "questions": [question]})

    def question(self, text: str, options: Sequence[str] = ()) -> str | None:
        """Blocks until a person answers. None if they dismiss it."""
        decision = self.request_answer(text, options).wait()
        return decision.answers[0][0] if decision else None

    def tool(self, name: str, /, **arguments: str) -> str:
        """Calls one of the agent tools, and returns what a model would read."""
        with self.call(f"site_{name}", **arguments) as call:
            call.output = self.agent.request("POST", f"sessions/{self.id}/tools/{name}", arguments)["text"]
        return call.output

    def ask(self, session: str, question: str) -> str | None:
        """Blocks until another session, or a person in its place, answers. None if it is declined or expires."""
        ask_id = re.findall(r"ask_\w+", self.tool("ask", session=session, question=question))[0]
        for mail in self.agent.polls("inbox", session=self.id):
            self._take(mail)
            if reply := next((message for message in self._unread if message.ask_id == ask_id), None):
                self._unread.remove(reply)
                return reply.text if reply.kind == "answer" else None
        raise AssertionError("polls end only by raising")

    def messages(self, wait: float = 0) -> list[Message]:
        """Messages that have come since the last call. Waits up to `wait` seconds, at most 25, for one."""
        self._take(self.agent.request("GET", "inbox", session=self.id, wait=0 if self._unread else wait))
        unread, self._unread = self._unread, []
        return unread

    def _take(self, mail: dict[str, Any]) -> None:
        self._check(mail)
        if letters := mail["messages"]:
            self.agent.request("POST", "inbox/ack", {"messages": [letter["id"] for letter in letters]})
            self._unread += [Message(*(letter[name] for name in Message.__annotations__)) for letter in letters]

    def _check(self, answer: dict[str, Any]) -> None:
        if self.id in answer["stops"]:
            raise Stopped(self)


class Call:
    def __init__(self, session: Session, tool: str, input: dict[str, Any], child: str | None = None) -> None:
        self.session, self.tool, self.key = session, tool, next(session._keys)
        self.output, self.diff, self.refused = "", "", False
        self._report("running", input=input, child=child)

    def approve(self, diff: str = "") -> Decision:
        """Blocks until a person allows or denies this call. `diff` is the unified diff of an edit."""
        self.diff = diff
        fields = {"kind": "permission", "action": self.tool, "call": self.key, "diff": diff}
        decision = Request(self.session, fields).wait()
        if not decision:
            self.refused, self.output = True, f"{decision.state.capitalize()}. {decision.reason}".strip()
        return decision

    def finish(self, status: str, output: str) -> None:
        self._report(status, text=output, diff=self.diff)

    def _report(self, status: str, **fields: Any) -> None:
        self.session.report(
            {"type": "entry", "key": self.key, "kind": "call", "name": self.tool, "status": status} | fields
        )


class Request:
    """Something that waits on a person."""

    def __init__(self, session: Session, fields: dict[str, Any]) -> None:
        self.session, self.id = session, f"r_{uuid.uuid4().hex}"
        session.report({"type": "request", "id": self.id} | fields)

    @property
    def decision(self) -> Decision | None:
        """None while it is pending."""
        return self._read(self.session.agent.request("GET", f"requests/{self.id}"))

    def wait(self) -> Decision:
        decisions = map(self._read, self.session.agent.polls(f"requests/{self.id}"))
        return next(decision for decision in decisions if decision is not None)

    def _read(self, outcome: dict[str, Any]) -> Decision | None:
        self.session._check(outcome)
        if outcome["action"] == "deny_and_stop":
            raise Stopped(self.session)
        if outcome["state"] == "pending":
            return None
        return Decision(outcome["state"], outcome["text"], outcome["answers"])
