"""The projection, held to a plain model of a server whose events come late, twice, interleaved or not at all,
and whose calls fail."""

from collections import defaultdict, deque
from contextlib import suppress
from itertools import count

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from inbox import clock, events, projection, sources
from inbox.control import prompts
from inbox.decisions import decide
from inbox.models import Entry, InboxItem, Message, Server, Session
from inbox.refusals import NotTaken
from inbox.store.batch import writing
from inbox.sync import backfill, mirror, outbox, servers
from tests.projection.simulated import CATCHING_UP, Simulated, Truth
from tests.rig.failures import FAILURES

pytest_plugins = ["tests.world"]

PICK = st.integers(0, 11)
FAILING = st.tuples(st.sampled_from(list(FAILURES.values())), st.booleans())
DECIDED = ("allowed", "denied", "answered", "dismissed")


def retried(work, *args, **options):
    """As the worker that follows a server does."""
    while True:
        with suppress(sources.SourceError):
            return work(*args, **options)


class Following(RuleBasedStateMachine):
    def __init__(self, source):
        super().__init__()
        self.source, self.ids = source, count()
        source.all.clear()
        source.failing.clear()
        source.on_reply = self.settle_for_us
        self.savepoint = transaction.savepoint()
        with writing() as batch:
            batch.save(server := Server(origin="flag", url="http://opencode.invalid", version="2.2.5", up=True))
        self.server = server
        self.streams, self.snapshots, self.last_batch = defaultdict(deque), [], []
        self.outcomes, self.reported, self.decided = {}, set(), {}
        self.sent_to, self.settled_by_us = set(), set()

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

    def write(self, stamped_events):
        # Not `apply`, which would hide an exception.
        with writing() as batch:
            projection.apply_in(batch, self.server, stamped_events)
        self.last_batch = stamped_events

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

    def settle(self, truth, id, agrees, call_ends):
        request = truth.requests.pop(id)
        state = self.outcomes[id] = DECIDED[2 * (request.kind == "question") + (not agrees)]
        self.emit(events.RequestSettled(session=truth.id, id=id, state=state))
        if call_ends:
            self.set_call(truth, request.call, "completed" if agrees else "failed")

    def settle_for_us(self, truth, id, agrees):
        self.settled_by_us.add(id)
        self.settle(truth, id, agrees, call_ends=True)

    @rule(index=PICK, agrees=st.booleans(), call_ends=st.booleans())
    def reply(self, index, agrees, call_ends):
        """In the server's own UI. With the stream lost too, nobody could tell this from a decision of ours."""
        if truth := self.pick(index, lambda truth: truth.requests and truth.id not in self.sent_to):
            self.settle(truth, next(iter(truth.requests)), agrees, call_ends)

    @rule(index=PICK, failing=st.none() | FAILING)
    def decide(self, index, failing):
        if truth := self.pick(index, lambda truth: truth.requests and truth.id not in self.sent_to):
            self.hear([(-1, 100, 1)] * len(self.streams))
            item = InboxItem.objects.filter(id__in=truth.requests, state="pending", ready=True).order_by("id").first()
            if item:
                self.sent_to.add(truth.id)
                self.source.failing["reply"] = failing or (None, False)
                with suppress(NotTaken):
                    decide.decide(item.id, "allow" if item.kind == "permission" else "dismiss", "ada")

    @rule(index=PICK, failing=FAILING)
    def send(self, index, failing):
        if (truth := self.pick(index)) and Session.objects.filter(id=truth.id).exists():
            prompts.send_message(truth.id, "Hello", "ada")
            self.source.failing["deliver"] = failing
            outbox.flush(self.server)

    @rule(failing=st.dictionaries(st.sampled_from(CATCHING_UP), FAILING, min_size=1))
    def fail_the_next_calls(self, failing):
        self.source.failing.update(failing)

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
        stamped_events = []
        for index, length, times in turns:
            if streams := [stream for stream in self.streams.values() if stream]:
                stream = streams[index % len(streams)]
                for event in [stream.popleft() for _ in range(min(length, len(stream)))]:
                    stamped_events += [(clock.stamp(), event) for _ in range(times)]
        self.reported.update(event.id for _, event in stamped_events if event.type == "settled")
        self.write(stamped_events)

    @rule()
    def write_again(self):
        self.write(self.last_batch)

    @rule(index=PICK)
    def take_snapshots(self, index):
        with suppress(sources.SourceError):
            live = self.source.live([s.ref for s in Session.objects.filter(active=True)], [])
            self.snapshots += [mirror.events_of(self.server, live)]
            self.snapshots += self.source.sessions()
            if truth := self.pick(index):
                self.snapshots += self.source.transcript(sources.Ref(truth.id, ""))

    @rule(index=PICK)
    def write_snapshot(self, index):
        if self.snapshots:
            self.write(self.snapshots.pop(index % len(self.snapshots)))

    @rule(index=st.none() | PICK, failing=st.none() | FAILING)
    def restart(self, index, failing):
        if index is not None:
            self.start_or_end(index, "idle")
        if failing:
            self.fail_the_next_calls(dict.fromkeys(CATCHING_UP, failing))
        self.streams.clear()
        self.snapshots.clear()
        servers.record_down(self.server.id, "It is down.")
        live = InboxItem.objects.filter(id__in=[request.id for request in self.source.pending()], state="pending")
        shown = set(live.values_list("id", flat=True))
        failures = retried(mirror.catch_up, self.server)
        servers.record_up(self.server.id)
        assert shown <= set(live.values_list("id", flat=True))
        while failures:
            failures = retried(mirror.catch_up, self.server, again=True)
        for id in retried(mirror.list_sessions, self.server):
            retried(mirror.delete_if_gone, self.server, id)
        self.last_batch = []

    @rule()
    def catch_up_and_compare(self):
        claimed = InboxItem.objects.filter(state="pending").exclude(decision={})
        while claimed.exists() or Message.objects.filter(state="queued").exists():
            outbox.flush(self.server)
        while any(self.streams.values()):
            self.hear([(-1, 100, 1)])
        while self.snapshots:
            self.write_snapshot(0)
        while needs_transcript := backfill.next_without_transcript(self.server):
            for session in needs_transcript:
                retried(backfill.load_transcript, self.server, session)
        expected = {id: self.source.row(truth) for id, truth in self.source.all.items()}
        stored = list(Session.objects.filter(deleted=False))
        assert {session.id for session in stored} == set(expected)
        assert {s.id: {name: getattr(s, name) for name in expected[s.id]} for s in stored} == expected
        calls = {f"{t.id}/{key}": call.status for t in self.source.all.values() for key, call in t.calls.items()}
        assert dict(Entry.objects.filter(kind="call").values_list("ref", "status")) == calls
        items = list(InboxItem.objects.all())
        assert {item.id for item in items if item.pending} == {request.id for request in self.source.pending()}
        for item in items:
            if item.state in DECIDED or (item.id in self.reported and item.session_id in expected):
                assert item.state == self.outcomes[item.id]
            if item.id in self.settled_by_us and item.session_id in expected:
                assert (item.state, item.decided_by) == (self.outcomes[item.id], "ada")
        assert (
            set(Message.objects.filter(session_id__in=expected).values_list("id", flat=True)) <= self.source.delivered
        )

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
    return source


def test_once_caught_up_we_hold_what_the_server_holds_however_its_events_came(db, monkeypatch, caplog):
    source = follow(Following, monkeypatch)
    assert source.failed_routes == {*CATCHING_UP, "reply", "deliver"}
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
