"""The projection, held to a plain model of a server whose events come late, twice, interleaved or not at all."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import count

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from inbox import clock, events, projection, sources
from inbox.actions import mirror, servers
from inbox.batch import writing
from inbox.models import Entry, InboxItem, Message, Server, Session
from inbox.sources.gathering import Gathered
from inbox.sources.opencode import OpenCode, stamped

pytest_plugins = ["tests.world"]

PICK = st.integers(0, 11)
DECIDED = ("allowed", "denied", "answered", "dismissed")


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


class Simulated(OpenCode):
    """Answers the real routines for catching up."""

    forks_copy_cost = reading_boots = goes_on_after_refusal = False

    def __init__(self):
        self.all = {}

    def get(self, id):
        if id not in self.all:
            raise sources.Gone("No such session.")
        return self.all[id]

    def describe(self, id):
        return [events.Behind(session=id, updated_at=self.get(id).updated_at), self.get(id).seen()]

    def recent(self, watched):
        return [event for id in reversed(self.all) for event in self.describe(id)], {"/shop"}

    def sessions(self):
        ended = [event for id, truth in self.all.items() if not truth.running for event in self.ending(id)]
        yield stamped(clock.stamp(), self.recent([])[0] + ended)

    def requests(self, directory):
        return [request for truth in self.all.values() for request in truth.requests.values()]

    def running(self, directories):
        working = [events.StateSeen(session=id, state="working") for id, truth in self.all.items() if truth.running]
        return Gathered({"/shop": working})

    def ending(self, id):
        return [events.StateSeen(session=id, state=self.get(id).run)]

    def page(self, id, cursor, limit):
        return list(self.get(id).calls.values()), None

    def message(self, id, message):
        return []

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
            "done_count": len(done),
            "done_failed": sum(child.run == "failed" for child in done),
            "done_cost": sum(member.cost for child in done for member in (child, *self.below(child))),
        }


class Following(RuleBasedStateMachine):
    def __init__(self, source):
        super().__init__()
        self.source, self.ids = source, count()
        source.all.clear()
        self.savepoint = transaction.savepoint()
        with writing() as batch:
            batch.save(server := Server(origin="flag", url="http://opencode.invalid", version="2.2.5", up=True))
        self.server = server
        self.streams, self.snapshots, self.last_batch = defaultdict(deque), [], []
        self.outcomes, self.told, self.decided = {}, set(), {}

    def teardown(self):
        try:
            self.catch_up_and_compare()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def emit(self, event):
        self.streams[event.session].append(event)

    def pick(self, index, among=lambda truth: True):
        found = [truth for truth in self.source.all.values() if among(truth)]
        return found[index % len(found)] if found else None

    def write(self, heard):
        # Not `apply`, which would hide an exception.
        with writing() as batch:
            projection.apply_in(batch, self.server, heard)
        self.last_batch = heard

    def set_run(self, truth, run):
        truth.run, truth.updated_at = run, clock.now()
        self.emit(events.StateSeen(session=truth.id, state=run, at=truth.updated_at))

    def set_call(self, truth, key, status):
        ended_at = None if status == "running" else clock.now()
        at = truth.calls[key].at if key in truth.calls else clock.now()
        truth.calls[key] = events.EntrySeen(
            session=truth.id, key=key, kind="call", name="bash", input={}, status=status, at=at, ended_at=ended_at
        )
        self.emit(truth.calls[key])

    @initialize(parents=st.lists(PICK, min_size=2, max_size=4))
    def begin(self, parents):
        for parent in parents:
            self.create(parent, top=False)

    @rule(index=PICK, top=st.booleans())
    def create(self, index, top):
        parent, id, now = None if top else self.pick(index), f"ses_{next(self.ids)}", clock.now()
        truth = self.source.all[id] = Truth(id, parent and parent.id, id, now, now)
        self.emit(truth.seen())
        self.set_run(truth, "working")

    @rule(index=PICK, ending=st.sampled_from(["idle", "failed", "stopped"]))
    def start_or_end(self, index, ending):
        if truth := self.pick(index):
            for key in [key for key, call in truth.calls.items() if call.status == "running"]:
                self.set_call(truth, key, "interrupted")
            truth.requests.clear()
            self.set_run(truth, ending if truth.running else "working")

    @rule(index=PICK, quarters=st.integers(1, 8))
    def spend(self, index, quarters):
        if truth := self.pick(index, lambda truth: truth.running):
            truth.cost += quarters / 4
            self.emit(events.SessionSeen(session=truth.id, cost=truth.cost))

    @rule(index=PICK, kind=st.sampled_from(["permission", "question"]))
    def ask(self, index, kind):
        if truth := self.pick(index, lambda truth: truth.running):
            id = f"req_{next(self.ids)}"
            self.set_call(truth, id, "running")
            truth.requests[id] = events.RequestSeen(session=truth.id, id=id, kind=kind, call=id)
            self.emit(truth.requests[id])

    @rule(index=PICK, agrees=st.booleans(), call_ends=st.booleans())
    def reply(self, index, agrees, call_ends):
        if truth := self.pick(index, lambda truth: truth.requests):
            request = truth.requests.pop(next(iter(truth.requests)))
            state = self.outcomes[request.id] = DECIDED[2 * (request.kind == "question") + (not agrees)]
            self.emit(events.RequestSettled(session=truth.id, id=request.id, state=state))
            if call_ends:
                self.set_call(truth, request.call, "completed" if agrees else "failed")

    @rule(index=PICK)
    def rename(self, index):
        if truth := self.pick(index):
            truth.title, truth.updated_at = f"Title {next(self.ids)}", clock.now()
            self.emit(events.SessionSeen(session=truth.id, title=truth.title))

    @rule(index=PICK)
    def delete(self, index):
        if len(self.source.all) > 2 and (truth := self.pick(index)):
            for member in (truth, *self.source.below(truth)):
                del self.source.all[member.id]
                self.emit(events.SessionDeleted(session=member.id))

    @rule(turns=st.lists(st.tuples(PICK, st.integers(1, 4), st.integers(1, 2)), min_size=1, max_size=5))
    def hear(self, turns):
        heard = []
        for index, length, times in turns:
            if streams := [stream for stream in self.streams.values() if stream]:
                stream = streams[index % len(streams)]
                for event in [stream.popleft() for _ in range(min(length, len(stream)))]:
                    heard += [(clock.stamp(), event) for _ in range(times)]
        self.told.update(event.id for _, event in heard if event.type == "settled")
        self.write(heard)

    @rule()
    def write_again(self):
        self.write(self.last_batch)

    @rule(index=PICK)
    def take_snapshots(self, index):
        live = self.source.live([s.ref for s in Session.objects.filter(active=True)], [])
        self.snapshots += [mirror.events_of(self.server, live)]
        self.snapshots += self.source.sessions()
        if truth := self.pick(index):
            self.snapshots += self.source.transcript(sources.Ref(truth.id, ""))

    @rule(index=PICK)
    def write_snapshot(self, index):
        if self.snapshots:
            self.write(self.snapshots.pop(index % len(self.snapshots)))

    @rule()
    def restart(self):
        self.streams.clear()
        self.snapshots.clear()
        servers.went_down(self.server.id, "It is down.")
        mirror.catch_up(self.server)
        servers.came_up(self.server.id)
        for id in mirror.list_sessions(self.server):
            mirror.delete_if_gone(self.server, id)
        self.last_batch = []

    @rule()
    def catch_up_and_compare(self):
        while any(self.streams.values()):
            self.hear([(-1, 100, 1)])
        while self.snapshots:
            self.write_snapshot(0)
        while behind := mirror.next_behind(self.server):
            for session in behind:
                mirror.load_transcript(self.server, session)
        expected = {id: self.source.row(truth) for id, truth in self.source.all.items()}
        stored = list(Session.objects.filter(deleted=False))
        assert {session.id for session in stored} == set(expected)
        assert {s.id: {name: getattr(s, name) for name in expected[s.id]} for s in stored} == expected
        calls = {f"{t.id}/{key}": call.status for t in self.source.all.values() for key, call in t.calls.items()}
        assert dict(Entry.objects.filter(kind="call").values_list("ref", "status")) == calls
        items = list(InboxItem.objects.all())
        assert {item.id for item in items if item.pending} == {request.id for request in self.source.requests("")}
        for item in items:
            if item.state in DECIDED or (item.id in self.told and item.session_id in expected):
                assert item.state == self.outcomes[item.id]

    @invariant()
    def a_decision_is_never_undone(self):
        decided = dict(InboxItem.objects.filter(state__in=DECIDED).values_list("id", "state"))
        assert self.decided.items() <= decided.items()
        self.decided = decided


def follow(machine, monkeypatch):
    source, ticks = Simulated(), count(clock.stamp(), 1000)
    monkeypatch.setattr(sources, "connect", lambda *server: source)
    monkeypatch.setattr(clock, "stamp", lambda: next(ticks))
    monkeypatch.setattr(clock, "now", lambda: next(ticks) // 1000)
    run_state_machine_as_test(lambda: machine(source), settings=settings(stateful_step_count=40))


def test_once_caught_up_we_hold_what_the_server_holds_however_its_events_came(db, monkeypatch, caplog):
    follow(Following, monkeypatch)
    assert "Skipped" not in caplog.text


@pytest.mark.parametrize("state", ["cancelled", "declined", "failed"])
def test_messages_that_we_gave_up_on_are_delivered_once_in_the_transcript_at_a_fixed_cost(world, state):
    queries = []
    for id, many in (("ses_few", 1), ("ses_many", 20)):
        world.start(id)
        lost, *sent = (Message.objects.create(session_id=id, state=state, reason="Why") for _ in range(many + 1))
        with CaptureQueriesContext(connection) as captured:
            world.tell(*(events.EntrySeen(session=id, key=message.id, kind="prompt", at=1) for message in sent))
        queries.append(len(captured))
        assert [message.reason for message in world.messages(id, state="delivered")] == [""] * many
        world.tell(events.EntrySeen(session=id, key="step", kind="step", at=2))
        assert set(world.messages(id, state="seen")) == set(sent)
        assert world.messages(id, state=state) == [lost]
    assert queries[0] == queries[1]
