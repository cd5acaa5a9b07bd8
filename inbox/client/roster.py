"""The sessions that this process still runs or waits on, which the client sends as `alive`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Roster:
    """Safe from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[str] = set()
        self._askers: dict[str, str] = {}  # the session of each open request
        self._polls: list[list[str]] = []  # for each wait, the sessions that its polls keep alive

    def note(self, event: dict[str, Any]) -> None:
        """Reads raw events, so that the ones passed to `Session.report` count too."""
        session_id, kind, state = event["session"], event["type"], event.get("state")
        with self._lock:
            if kind == "request":
                self._askers[event.get("id", "")] = session_id
            elif kind == "settled":
                self._askers.pop(event.get("id", ""), None)
            elif kind == "state" and state in ("working", "retrying"):
                self._running.add(session_id)
            elif kind in ("state", "deleted"):
                self._running.discard(session_id)
                # An idle session may still have an open question. A failed or stopped session waits for nothing.
                if state != "idle":
                    self._askers = {id: asker for id, asker in self._askers.items() if asker != session_id}

    def note_decided(self, request_id: str) -> None:
        with self._lock:
            self._askers.pop(request_id, None)

    def alive(self) -> list[str]:
        with self._lock:
            return sorted(self._running.union(self._askers.values()))

    @contextmanager
    def polling(self, session_ids: list[str]) -> Iterator[None]:
        with self._lock:
            self._polls.append(session_ids)
        try:
            yield
        finally:
            with self._lock:
                self._polls.remove(session_ids)

    def polls_cover_all(self) -> bool:
        alive = self.alive()
        with self._lock:
            return bool(self._polls) and set().union(*self._polls).issuperset(alive)
