import random

import pytest

from inbox import clock, limits
from inbox.events import Listed, RequestSeen, RequestSettled, SessionDeleted, SessionSeen, StateSeen, TranscriptOutdated
from inbox.models import Entry, InboxItem, Session
from inbox.sync import backfill, servers

pytest_plugins = ["tests.world"]


@pytest.fixture
def chain(world):
    for id, parent in zip("abcd", (None, *"abc"), strict=True):
        world.start(id, parent, cost=0.1)
    return world


def test_a_request_at_depth_makes_every_tree_above_it_wait(chain):
    chain.ask("d", "per_1")
    assert [chain.session(id).state for id in "abcd"] == ["working", "working", "working", "waiting"]
    assert {chain.session(id).tree_state for id in "abcd"} == {"waiting"}
    assert [chain.session(id).tree_cost for id in "abcd"] == [0.4, 0.3, 0.2, 0.1]


def test_a_tree_works_while_any_session_does_and_then_reads_as_its_root(chain):
    for id, state in zip("abcd", ("idle", "failed", "stopped", "retrying"), strict=True):
        chain.run(id, state)
    assert (chain.session("a").state, chain.session("a").tree_state) == ("idle", "working")
    chain.run("d", "failed")
    assert chain.session("a").tree_state == "idle"


@pytest.mark.parametrize("seed", range(10))
def test_sums_are_true_whatever_the_order_and_the_batches(world, seed):
    dice = random.Random(seed)
    parents = {f"s{n}": f"s{dice.randrange(max(n - 3, 0), n)}" if n else None for n in range(12)}
    runs = {id: dice.choice(["working", "idle", "failed"]) for id in parents}
    asking = set(dice.sample(sorted(parents), 2))
    reported = [SessionSeen(session=id, parent=parent, title=id, cost=0.25) for id, parent in parents.items()]
    reported += [StateSeen(session=id, state=run) for id, run in runs.items()]
    reported += [RequestSeen(session=id, id=f"que_{id}", kind="question") for id in sorted(asking)]
    reported *= 2
    dice.shuffle(reported)
    while reported:
        size = dice.randint(1, 8)
        world.tell(*reported[:size])
        del reported[:size]

    def tree(top):
        return {top}.union(*(tree(id) for id, parent in parents.items() if parent == top))

    for id in parents:
        members, session = tree(id), world.session(id)
        state = "waiting" if members & asking else "working" if "working" in map(runs.get, members) else runs[id]
        assert (session.root_id, session.tree_cost, session.tree_state) == ("s0", len(members) / 4, state)


def test_a_deleted_branch_loses_its_transcript_and_requests_but_not_its_decisions(chain):
    chain.ask("d", "per_1")
    chain.ask("d", "per_2")
    chain.tell(RequestSettled(session="d", id="per_1", state="allowed"), SessionDeleted(session="c"))
    assert [chain.item(id).state for id in ("per_1", "per_2")] == ["allowed", "expired"]
    assert not Entry.objects.exclude(kind="title").exists()
    assert chain.session("a").tree_state == "working"


def test_a_cycle_is_skipped_and_costs_no_other_event(chain):
    chain.tell(SessionSeen(session="a", parent="d"), SessionSeen(session="b", title="Renamed"))
    assert (chain.session("a").parent_id, chain.session("b").title) == ("", "Renamed")


def test_a_tree_is_no_deeper_than_the_limit(world):
    world.tell(*(SessionSeen(session=f"s{n + 1}", parent=f"s{n}") for n in range(limits.TREE_DEPTH + 1)))
    assert Session.objects.filter(root_id="s0").count() == limits.TREE_DEPTH + 1


def test_a_snapshot_never_undoes_a_newer_event(world):
    before = clock.stamp() - 1
    world.start("a", title="New")
    world.ask("a", "per_1")
    old = SessionSeen(session="a", title="Old"), StateSeen(session="a", state="idle"), Listed(requests=set())
    world.tell(*old, stamp=before)
    assert (world.session("a").title, world.session("a").run, world.item("per_1").state) == (
        "New",
        "working",
        "pending",
    )


def test_a_server_that_shares_a_home_ends_neither_the_run_nor_the_request_of_another(world):
    other = world.add_server()
    world.start("a")
    world.ask("a", "per_1")
    denied = RequestSettled(session="a", id="per_1", state="denied")
    world.tell(StateSeen(session="a", state="idle"), Listed(requests=set()), denied, server=other)
    assert (world.session("a").run, world.session("a").server) == ("working", world.server)
    assert (world.item("per_1").state, world.item("per_1").server) == ("pending", world.server)


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_a_session_that_two_servers_run_at_once_works_until_both_have_ended(world, first_to_end):
    both = [world.server, world.add_server()]
    world.start("a")
    for server in (both[1], both[0], both[1]):
        world.run("a", "working", server=server)
    for server in both:
        world.tell(RequestSeen(session="a", id=f"per_{server.id}", kind="permission"), server=server)
    world.run("a", "idle", server=both.pop(first_to_end))
    assert [item.server for item in InboxItem.objects.filter(state="pending")] == both
    assert (world.session("a").run, [world.session("a").server]) == ("working", both)
    world.run("a", "idle", server=both[0])
    assert world.session("a").state == "idle"


@pytest.mark.parametrize("ended_since", [False, True])
def test_a_late_snapshot_of_a_second_run_counts_unless_its_own_server_has_said_more(world, ended_since):
    other = world.add_server()
    asked = clock.stamp()
    world.start("a")
    if ended_since:
        world.run("a", "idle", server=other)
    world.run("a", "working", server=other, stamp=asked)
    world.run("a", "idle")
    assert world.session("a").run == ("idle" if ended_since else "working")


@pytest.mark.parametrize(("problem", "cut_off"), [("It is down.", True), ("", False)])
def test_a_run_that_ended_with_its_server_says_so_and_when(world, problem, cut_off):
    world.start("a")
    servers.record_down(world.server.id, problem)
    lost_at = world.session("a").unreachable_since
    for _ in range(2):
        world.tell(StateSeen(session="a", state="stopped", at=5000))
    session = world.session("a")
    assert (session.ended_at, "out of reach" in session.detail) == (lost_at if cut_off else 5000, cut_off)


def test_a_run_on_a_server_that_has_since_restarted_keeps_no_session_working(world):
    other = world.add_server()
    world.start("a")
    world.run("a", "working", server=other)
    servers.record_down(world.server.id, "It is down.")
    servers.record_up(world.server.id)
    world.run("a", "idle", server=other)
    assert world.session("a").run == "idle"


def test_a_snapshot_keeps_the_reason_for_a_failure_unless_it_tells_of_a_later_one(world):
    world.start("a")
    world.tell(StateSeen(session="a", state="failed", detail="No credit", at=5000))
    world.tell(StateSeen(session="a", state="failed", at=5003))
    assert world.session("a").detail == "No credit"
    world.tell(StateSeen(session="a", state="failed", at=9000))
    assert world.session("a").detail == ""


def test_a_session_belongs_to_the_server_that_last_ran_it(world):
    other = world.add_server()
    world.start("a")
    world.run("a", "idle")
    world.run("a", "working", server=other)
    assert [session.server for session in Session.objects.all()] == [other]


def test_a_session_past_the_deepest_level_stands_as_a_tree_of_its_own(world):
    for level in range(limits.TREE_DEPTH + 2):
        world.start(f"s{level}", f"s{level - 1}" if level else None)
    deepest, beyond = (world.session(f"s{limits.TREE_DEPTH + extra}") for extra in (0, 1))
    assert (deepest.root_id, beyond.root_id, beyond.known) == ("s0", beyond.id, True)


def test_a_gap_that_opens_while_a_transcript_loads_is_loaded_next(world):
    def transcript(session):
        world.tell(TranscriptOutdated(session="a"))
        yield []

    world.start("a")
    world.tell(TranscriptOutdated(session="a"))
    world.source.transcript.side_effect = transcript
    backfill.load_transcript(world.server, world.session("a"))
    assert world.session("a").needs_transcript
    world.source.transcript.side_effect = None
    backfill.load_transcript(world.server, world.session("a"))
    assert not world.session("a").needs_transcript
