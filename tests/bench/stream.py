"""An independent reader of a 2.x server's events, which notes when each one arrived."""

import threading
import time
from collections import defaultdict
from contextlib import suppress

import httpx2

from tests.rig.wait import until


class Stream:
    def __init__(self, oc):
        self.oc = oc
        self._log = defaultdict(list)
        threading.Thread(target=self._read, daemon=True).start()
        self.wait("server.connected")

    def find(self, kind, session=None, text=""):
        """The first such event's time of arrival, in epoch milliseconds, and its data."""
        return next((event for event in self._log[kind, session] if text in str(event[1])), None)

    def wait(self, kind, session=None, text=""):
        return until(lambda: self.find(kind, session, text), 300, message=f"the event {kind} {text}")

    def approve(self, session, mark):
        _, request = self.wait("permission.asked", session, mark)
        self.oc.api("POST", f"/api/session/{session}/permission/{request['id']}/reply", {"decision": "once"})

    def _read(self):
        with suppress(httpx2.TransportError):  # the server is killed at the end
            for event in self.oc.events():
                data = event.get("data", {})
                self._log[event["type"], data.get("sessionID")].append((time.time() * 1000, data))
