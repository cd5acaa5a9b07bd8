"""An agent, and the sessions, calls and requests that it reports."""

import itertools
import math
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Self

import httpx2

from inbox.client.connection import Connection, Refused
from inbox.client.files import file_change
from inbox.client.roster import Roster

HEARTBEAT_SECONDS = 10
OUTAGE_SECONDS = 600
# Calling one of these twice would send two messages.
SENDING_TOOLS = ("ask", "answer", "send", "send_message_to_parent", "spawn")
TIME_FIELDS = {"session": "updated_at", "state": "at", "entry": "at", "request": "at"}


class Stopped(Exception):
    """A person has stopped the session. Leaving its `with` block reports that, and suppresses the exception."""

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
        self,
        url: str,
        token: str,
        *,
        timeout: float | None = None,
        outage_timeout: float = OUTAGE_SECONDS,
        transport: httpx2.BaseTransport | None = None,
    ) -> None:
        """`timeout` is how long to wait for a person or another agent before raising TimeoutError.

        `outage_timeout` is how long any other call is tried again while the site is down or busy.
        """
        self.timeout = timeout
        self._connection = Connection(url, token, outage_timeout, transport)
        self._roster = Roster()
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._last_time = 0
        self._last_batch = time.monotonic()

    def __enter__(self) -> Self:
        """Within `with`, a thread tells the site that we are still here, however long a tool takes."""
        threading.Thread(target=self._send_heartbeats, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._connection.http.close()

    def session(
        self, title: str, *, agent: str = "", model: str = "", directory: str = "", checkout: str = "", branch: str = ""
    ) -> "Session":
        about = {"agent": agent, "model": model, "directory": directory, "checkout": checkout, "branch": branch}
        return Session(self, None, title, {name: value for name, value in about.items() if value})

    def request(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """A call that does no harm if the site gets it twice."""
        return self._connection.send(method, path, body, query)

    def polls(self, path: str, **query: Any) -> Iterator[Any]:
        yield from self._connection.polls(path, query, math.inf if self.timeout is None else self.timeout)
        raise TimeoutError(f"Nobody answered within {self.timeout} seconds.")

    def now(self) -> int:
        """A time in milliseconds that never repeats, since the site orders our events by their times."""
        with self._lock:
            self._last_time = max(self._last_time + 1, time.time_ns() // 1_000_000)
            return self._last_time

    def _post_events(self, events: list[dict[str, Any]]) -> Any:
        for event in events:
            self._roster.note(event)
        # With no timeout, the caller will wait for a decision for ever, so posting the request is retried for ever too.
        for_ever = self.timeout is None and any(event["type"] == "request" for event in events)
        batch = {"events": events, "alive": self._roster.alive()}
        answer = self._connection.send("POST", "events", batch, for_ever=for_ever)
        self._last_batch = time.monotonic()
        return answer

    def _send_heartbeats(self) -> None:
        while not self._closed.wait(HEARTBEAT_SECONDS / 2):
            # A long poll counts as a heartbeat, so an agent that only waits needs no second socket.
            if self._roster.polls_cover_all() or time.monotonic() - self._last_batch < HEARTBEAT_SECONDS:
                continue
            with suppress(httpx2.HTTPError, ValueError, Refused, RuntimeError):
                self._connection.send_once("POST", "events", {"events": [], "alive": self._roster.alive()})
                self._last_batch = time.monotonic()


class Session:
    """A running session. Leaving its `with` block reports it as finished, failed or stopped."""

    def __init__(self, agent: Agent, parent: "Session | None", title: str, about: dict[str, str]) -> None:
        self.agent = agent
        self.id = f"s_{uuid.uuid4().hex}"
        self._about = about
        self._path_from_root: list[Session] = [*(parent._path_from_root if parent else ()), self]
        self._keys = map(str, itertools.count())
        self._cost = 0.0
        self._unread: list[Message] = []
        self._delegation = parent and Call(parent, "subagent", {"description": title}, self.id)
        announced = {"type": "session", "title": title, "parent": parent and parent.id, "created_at": agent.now()}
        self._start_run(announced | about)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, KeyboardInterrupt):
            self.agent._connection.has_given_up = True  # Ctrl-C must work during an outage too
        if isinstance(error, Stopped | KeyboardInterrupt):
            self.finish("stopped")
        else:
            self.finish("failed" if error else "idle", describe(error) if error else "")
        # Suppress Stopped only in the stopped session's block or an ancestor's. A descendant's block lets it pass.
        return isinstance(error, Stopped) and self in error.session._path_from_root

    def finish(self, state: str = "idle", detail: str = "") -> None:
        with suppress(Stopped):
            self.report({"type": "state", "state": state, "detail": detail})
        if self._delegation:
            with suppress(Stopped):
                self._delegation.finish({"idle": "completed", "stopped": "interrupted"}.get(state, "failed"), detail)

    def resume(self) -> None:
        """Starts another run in a session that has finished."""
        self._start_run()

    def _start_run(self, *events: dict[str, Any]) -> None:
        try:
            self.report(*events, {"type": "state", "state": "working"})
        except Stopped:
            # The session's `with` block has not begun, so `__exit__` will not report the stop.
            self.finish("stopped")
            raise

    def report(self, *events: dict[str, Any]) -> None:
        """Posts raw events for this session."""
        batch = [{"session": self.id} | event for event in events]
        for event in batch:
            if name := TIME_FIELDS.get(event["type"]):
                event.setdefault(name, self.agent.now())
        self._raise_if_stopped(self.agent._post_events(batch))

    def child(self, title: str, **about: str) -> "Session":
        return Session(self.agent, self, title, self._about | about)

    def say(self, text: str, kind: str = "text") -> None:
        """Adds Markdown to the transcript; or a `prompt`, `thought` or `error`."""
        self.report({"type": "entry", "key": next(self._keys), "kind": kind, "text": text})

    def set_checklist(self, items: Mapping[str, str]) -> None:
        """Reports its whole checklist: each item's text, with `pending`, `in_progress`, `completed` or `cancelled`."""
        checklist = [{"text": text, "status": status} for text, status in items.items()]
        call = {"type": "entry", "key": next(self._keys), "kind": "call", "name": "checklist"}
        self.report(call | {"input": dict(items), "description": {"checklist": checklist}})

    def switched_to(self, branch: str) -> None:
        """Reports the session's new branch, which its later children share."""
        self._about = self._about | {"branch": branch}
        self.report({"type": "session", "branch": branch})

    def spend(self, dollars: float = 0, *, model: str = "", **tokens: int) -> None:
        """Adds to its cost. With `input`, `output`, `cache_read` or `cache_write`, it reports one reply's tokens.

        Tokens without dollars are estimated at the list prices of `model`, which by default is the session's.
        """
        total = {"type": "session", "cost": self._cost + dollars}
        step = {"type": "entry", "key": next(self._keys), "kind": "step", "cost": dollars, "tokens": tokens}
        self._cost += dollars
        if tokens:
            self.report(step | {"name": model or self._about.get("model", "")}, total)
        else:
            self.report(total)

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
        return self._call_tool(name, arguments)["text"]

    def _call_tool(self, name: str, arguments: dict[str, str]) -> dict[str, Any]:
        with self.call(f"site_{name}", **arguments) as call:
            path = f"sessions/{self.id}/tools/{name}"
            repeatable = name not in SENDING_TOOLS
            result = self.agent._connection.send("POST", path, arguments, repeatable=repeatable)
            call.output = result["text"]
        return result

    def ask(self, session: str, question: str) -> str | None:
        """Blocks until another session, or a person in its place, answers. None if it is declined or expires."""
        ask_id = self._call_tool("ask", {"session": session, "question": question})["ask_id"]
        with self._polling():
            for inbox in self.agent.polls("inbox", session=self.id):
                self._receive(inbox)
                if reply := next((message for message in self._unread if message.ask_id == ask_id), None):
                    self._unread.remove(reply)
                    return reply.text if reply.kind == "answer" else None
        raise AssertionError("polls end only by raising")

    def messages(self, wait: float = 0) -> list[Message]:
        """Messages that have come since the last call. Waits up to `wait` seconds for one."""
        with self._polling():
            for inbox in self.agent._connection.polls("inbox", {"session": self.id}, 0 if self._unread else wait):
                self._receive(inbox)
                if self._unread:
                    break
        unread = self._unread
        self._unread = []
        return unread

    def _polling(self) -> AbstractContextManager[None]:
        """The site counts a poll as a heartbeat of this session and of its ancestors."""
        return self.agent._roster.polling([session.id for session in self._path_from_root])

    def _receive(self, inbox: dict[str, Any]) -> None:
        self._raise_if_stopped(inbox)
        if received := inbox["messages"]:
            receipt = {"messages": [message["id"] for message in received], "at": self.agent.now()}
            self.agent.request("POST", "inbox/ack", receipt)
            self._unread += [Message(*(message[name] for name in Message.__annotations__)) for message in received]

    def _raise_if_stopped(self, answer: dict[str, Any]) -> None:
        if self.id in answer["stops"]:
            raise Stopped(self)


class Call:
    def __init__(self, session: Session, tool: str, input: dict[str, Any], child: str | None = None) -> None:
        self.session = session
        self.tool = tool
        self.key = next(session._keys)
        self.output = ""
        self.diff = ""
        self.refused = False
        self._files: list[dict[str, Any]] = []
        self._report("running", input=input, child=child)

    def change_file(self, path: str, before: str | None, after: str | None, *, moved_from: str | None = None) -> None:
        """Says that this call changes a file's text. `before` is None for a new file, and `after` for a deleted one."""
        self._files.append(file_change(path, before, after, moved_from))

    def approve(self, diff: str = "") -> Decision:
        """Blocks until a person allows or denies this call. `diff` is the unified diff of an edit."""
        self.diff = diff
        fields = {"kind": "permission", "action": self.tool, "call": self.key, "diff": diff}
        decision = Request(self.session, fields | self._description()).wait()
        if not decision:
            self.refused = True
            self.output = f"{decision.state.capitalize()}. {decision.reason}".strip()
        return decision

    def finish(self, status: str, output: str) -> None:
        self._report(status, text=output, diff=self.diff, **self._description())

    def _description(self) -> dict[str, Any]:
        return {"description": {"files": self._files}} if self._files else {}

    def _report(self, status: str, **fields: Any) -> None:
        self.session.report(
            {"type": "entry", "key": self.key, "kind": "call", "name": self.tool, "status": status} | fields
        )


class Request:
    """Something that waits on a person."""

    def __init__(self, session: Session, fields: dict[str, Any]) -> None:
        self.session = session
        self.id = f"r_{uuid.uuid4().hex}"
        session.report({"type": "request", "id": self.id} | fields)

    @property
    def decision(self) -> Decision | None:
        """None while it is pending."""
        return self._decision_from(self.session.agent.request("GET", f"requests/{self.id}"))

    def wait(self) -> Decision:
        with self.session._polling():
            decisions = map(self._decision_from, self.session.agent.polls(f"requests/{self.id}"))
            return next(decision for decision in decisions if decision is not None)

    def _decision_from(self, outcome: dict[str, Any]) -> Decision | None:
        if outcome["state"] != "pending":
            self.session.agent._roster.note_decided(self.id)
        self.session._raise_if_stopped(outcome)
        if outcome["action"] == "deny_and_stop":
            raise Stopped(self.session)
        if outcome["state"] == "pending":
            return None
        return Decision(outcome["state"], outcome["text"], outcome["answers"])
