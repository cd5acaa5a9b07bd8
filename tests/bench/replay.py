"""A load source: records one run on a real OpenCode 2, and replays it under new ids, as many sessions at once."""

import asyncio
import itertools
import json
import re
import threading
import time
from contextlib import suppress

from tests.rig.model import together
from tests.rig.opencode import OpenCode
from tests.rig.ports import free_port

SESSION, RUN, NOW, COST = "\1", "\2", "\3", "\4"
DIRECTORY = "/load"
TICK = 0.01
SENTENCE = "I will look at how the cart adds up its `prices`, then run the tests and fix what fails. "
ANSWERS = {
    "/api/info": {"version": "2.2.5"},
    "/api/project": [],
    "/api/debug/location": [],
    "/api/session": {"data": [], "cursor": {}},
    "/api/session/active": {"data": {}},
}


def record():
    """Every event of one run, with marks where its ids, times and running cost were."""
    with OpenCode(2, timed=True) as oc:
        events = oc.events()
        next(events)
        talk = {"say": SENTENCE * 2, "drip": 0.03}
        steps = [oc.shell("seq 200") | talk, together(oc.shell("cat src/cart.py"), oc.shell("git status"))]
        steps += [oc.edit("README.md", "Read", "Skim") | talk, oc.shell("git diff"), talk]
        session = oc.start("Recorded", *steps)
        tape = []
        for event in events:
            if session in (text := json.dumps(event, separators=(",", ":"))) and event["type"] != "session.created":
                text = re.sub(r'"((?:msg|call)_\w+)"', rf'"\1{RUN}"', text.replace(session, SESSION))
                text = re.sub(r"(?<=:)\d{13}\b", NOW, text)
                if event["type"] == "session.usage.updated":
                    text = re.sub(r'"cost":[\d.]+', f'"cost":{COST}', text)
                tape.append(f"data: {text}\n\n")
            if event["type"] == "session.execution.succeeded":
                return tape


class Replay:
    """Serves just enough of OpenCode 2 to be followed."""

    password = None

    def __init__(self, tape):
        self.tape, self.port, self.sent = tape, free_port(), 0
        self.url = f"http://127.0.0.1:{self.port}"
        self.loop, self.stream, self.numbers = asyncio.new_event_loop(), None, itertools.count()
        self.began = time.time()

    def __enter__(self):
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.server = self.run(asyncio.start_server(self.answer, "127.0.0.1", self.port))
        return self

    def __exit__(self, *error):
        self.loop.call_soon_threadsafe(self.server.close)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    async def answer(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().partition("?")[0]
                if path == "/api/event":
                    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
                    self.stream = writer
                    self.emit("server.connected")
                    while not writer.is_closing():
                        writer.write(b": heartbeat\n\n")
                        await asyncio.sleep(15)
                    return
                body = json.dumps(ANSWERS.get(path)).encode()
                status = b"200 OK" if path in ANSWERS else b"400 Not replayed"
                writer.write(b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))

    def emit(self, kind, **data):
        event = {"type": kind, "created": int(time.time() * 1000), "data": data}
        self.stream.write(f"data: {json.dumps(event)}\n\n".encode())

    def create(self, title, parent=None, project=DIRECTORY):
        id = f"ses_load{next(self.numbers):07d}"
        about = {"title": title, "projectID": project, "location": {"directory": project}}
        self.emit("session.created", sessionID=id, **about, **({"parentID": parent} if parent else {}))
        self.emit("session.execution.started", sessionID=id)
        return id

    def grow(self, trees, size):
        """Running trees, in which each session has up to three children. Returns their ids, tree by tree."""
        sessions = []
        for tree in range(trees):
            members = []
            for n in range(size):
                parent = members[(n - 1) // 3] if n else None
                members.append(self.create(f"Task {tree}.{n}", parent, f"{DIRECTORY}/{tree % 10}"))
            sessions += members
        return sessions

    def ask(self, session, command):
        id = f"per_load{next(self.numbers)}"
        self.emit("permission.asked", id=id, sessionID=session, action="shell", resources=[command])
        return id

    def allow(self, session, request):
        self.emit("permission.replied", sessionID=session, requestID=request, reply="once")

    def runs(self, session, skip):
        """One session's events, run after run."""
        for number in itertools.count():
            run = f"x{next(self.numbers)}"
            for line in self.tape[0 if number else skip :]:
                yield line.replace(SESSION, session).replace(RUN, run)

    async def play(self, sessions, rate, seconds):
        """The sessions take turns, at this many events a second in all. Stops early only if we are not read."""
        starts = [n for n, line in enumerate(self.tape) if '"session.step.started"' in line]
        turns = itertools.cycle([self.runs(id, starts[n % len(starts)]) for n, id in enumerate(sessions)])
        start, sent = time.monotonic(), 0
        while (elapsed := time.monotonic() - start) < seconds:
            due = min(int(elapsed * rate) - sent, rate // 10)
            text = "".join(next(next(turns)) for _ in range(due))
            now = time.time()
            self.stream.write(
                text.replace(NOW, str(int(now * 1000))).replace(COST, f"{(now - self.began) / 1000:.4f}").encode()
            )
            sent += due
            await self.stream.drain()
            await asyncio.sleep(TICK)
        self.sent += sent
