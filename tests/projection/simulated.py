"""A plain model of a server, whose calls can be made to fail."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2

from inbox import clock, events, sources
from inbox.sources.opencode import client as opencode_client
from inbox.sources.opencode.base import OpenCode, stamped
from inbox.sources.opencode.gathering import gather

CATCHING_UP = ["recent", "sessions", "requests", "running", "describe", "ending", "page"]


@dataclass
class Truth:
    id: str
    parent: str | None
    title: str
    created_at: int
    updated_at: int
    run: str = "idle"
    cost: float = 0
    calls: dict = field(default_factory=dict)
    requests: dict = field(default_factory=dict)

    @property
    def running(self):
        return self.run == "working"

    @property
    def state(self):
        return "waiting" if self.requests else self.run

    def seen(self):
        about = {name: getattr(self, name) for name in ("parent", "title", "cost", "created_at", "updated_at")}
        return events.SessionSeen(session=self.id, directory="/shop", **about)


class Simulated(OpenCode, sources.Messages):
    """Answers the real routines for catching up. A call that fails raises what the real client makes of the failure."""

    stream = translator = None

    def __init__(self):
        self.all, self.delivered = {}, set()
        # For each route whose next call fails: the `Failure`, and whether the server acts first.
        self.failing = {}
        self.failed_routes = set()
        self.on_reply = None

    @contextmanager
    def route(self, name):
        failure, after = self.failing.pop(name, (None, False))
        if after or not failure:
            yield
        if failure:
            self.failed_routes.add(name)
            client = object.__new__(opencode_client.Client)
            response = httpx2.Response(failure.status, content=failure.body)
            client.url = "http://opencode.invalid"
            client.http = httpx2.Client(transport=httpx2.MockTransport(lambda _: response), trust_env=False)
            client.call("GET", client.url)

    def get(self, id):
        if id not in self.all:
            raise sources.Gone("No such session.")
        return self.all[id]

    def listing(self, ids):
        truths = [self.get(id) for id in ids]
        return [e for t in truths for e in (events.TranscriptOutdated(session=t.id, updated_at=t.updated_at), t.seen())]

    def pending(self):
        return [request for truth in self.all.values() for request in truth.requests.values()]

    def describe(self, id):
        with self.route("describe"):
            return self.listing([id])

    def recent(self, watched):
        with self.route("recent"):
            return self.listing(reversed(self.all)), {"/shop"}

    def sessions(self):
        with self.route("sessions"):
            ended = [events.StateSeen(session=id, state=t.run) for id, t in self.all.items() if not t.running]
        yield stamped(clock.stamp(), self.listing(reversed(self.all)) + ended)

    def permissions(self, directory):
        with self.route("requests"):
            return [request for request in self.pending() if request.kind == "permission"]

    def forms(self, directory):
        with self.route("requests"):
            return [request for request in self.pending() if request.kind == "question"]

    def running(self, directories):
        def in_directory(directory):
            with self.route("running"):
                return [events.StateSeen(session=id, state="working") for id, t in self.all.items() if t.running]

        return gather(in_directory, directories)

    def ending(self, id):
        with self.route("ending"):
            return [events.StateSeen(session=id, state=self.get(id).run)]

    def page(self, id, cursor, limit):
        with self.route("page"):
            return list(self.get(id).calls.values()), None

    def message(self, id, message):
        return []

    def reply(self, session, decision):
        with self.route("reply"):
            if decision.request not in self.get(session.id).requests:
                raise sources.Gone("No such request.")
            self.on_reply(self.get(session.id), decision.request, decision.action == "allow")

    def deliver(self, session, id, text, *, from_person, wake):
        with self.route("deliver"):
            self.get(session.id)
            self.delivered.add(id)

    def wake(self, session, id, text, *, from_person):
        """Messages start no runs here."""

    def children(self, truth):
        return [child for child in self.all.values() if child.parent == truth.id]

    def below(self, truth):
        return [member for child in self.children(truth) for member in (child, *self.below(child))]

    def row(self, truth):
        """Every column, worked out from nothing."""
        below, above = self.below(truth), [truth]
        while above[0].parent:
            above.insert(0, self.all[above[0].parent])
        done = [child for child in self.children(truth) if not any(m.running for m in (child, *self.below(child)))]
        folded = [member for child in done for member in (child, *self.below(child))]
        return {
            "parent_id": truth.parent or "",
            "root_id": above[0].id,
            "path": "".join(f"{member.id}/" for member in above[:-1]),
            "title": truth.title,
            "state": truth.state,
            "cost": truth.cost,
            "requests": len(truth.requests),
            "active": any(member.running for member in (truth, *below)),
            "below_cost": sum(member.cost for member in below),
            "below_waiting": sum(member.state == "waiting" for member in below),
            "below_working": sum(member.state == "working" for member in below),
            "below_active": sum(member.running for member in below),
            "busy_children": sum(
                "waiting" not in {member.state for member in (child, *self.below(child))}
                for child in self.children(truth)
                if child not in done
            ),
            "done_count": len(folded),
            "done_failed": sum(member.run == "failed" for member in folded),
            "done_stopped": sum(member.run == "stopped" for member in folded),
            "done_cost": sum(member.cost for member in folded),
        }
