"""Where a tree's time went."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from inbox import clock
from inbox.items import REQUESTS
from inbox.lib.spans import Span, length, outside
from inbox.models import Entry, InboxItem, Message, Session
from inbox.store.rows import where

LANES = 300
# Where spans overlap, the time counts for the kind that comes later here. A model's step, for one, includes its calls.
KINDS = ("model", "child", "tool", "unknown", "person")
TIMED_FIELDS = (
    *("session_id", "kind", "status", "binding__child_id", "loaded"),
    *("order", "started_at", "ended_at", "cut_off_at", "unseen_from", "unseen_until"),
)


@dataclass
class Lane:
    session: Session
    spans: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))

    def time_in(self, kind: str) -> int:
        above = [span for other in KINDS[KINDS.index(kind) + 1 :] for span in self.spans[other]]
        return length(above + self.spans[kind]) - length(above)


@dataclass
class Timeline:
    lanes: list[Lane]
    # Each as (kind, when, from which session, to which).
    links: list[tuple[str, int, str, str]]
    left_out: int


def depth_first(root_id: str) -> tuple[list[Session], int]:
    """The sessions to draw, and how many are left out. Of a tree that is too large, the costliest branches are kept."""
    members = where(Session, "root_id = %s AND NOT deleted", root_id)
    ranked = sorted(members, key=lambda session: (-session.tree_cost - session.tree_estimate, len(session.path)))
    created_at = {session.id: session.created_at for session in ranked}
    order = sorted(ranked[:LANES], key=lambda s: [(created_at.get(id, 0), id) for id in (*s.ancestor_ids, s.id)])
    return order, len(ranked[LANES:])


def start_of(entry: Any) -> int:
    return entry.started_at or entry.order // Entry.PLACES


def time_spent(entry: Any, session: Session, now: int) -> tuple[list[Span], list[Span]]:
    """When a step or call ran, and when it may have run but we could not see. `entry` has the `TIMED_FIELDS`."""
    start = start_of(entry)
    if entry.status == Entry.Status.COMPLETED:
        return [(start, max(entry.ended_at, start))], []
    if entry.kind == Entry.Kind.CALL and not entry.loaded:
        # The model never finished writing the call, so the time belongs to its step.
        return [], []
    outages = [(entry.unseen_from, entry.unseen_until)] if entry.unseen_from else []
    if entry.status == Entry.Status.RUNNING:
        end = now
        outages += [(session.unreachable_since, now)] if session.unreachable_since else []
    else:
        # After a crash, a server fails what was left open only when the session next runs.
        end = min(filter(None, (entry.ended_at, entry.cut_off_at)), default=start)
    unseen = [(max(begin, start), min(finish, end)) for begin, finish in outages if begin < end and finish > start]
    return outside([(start, max(end, start))], unseen), unseen


def of_tree(root_id: str) -> Timeline:
    sessions, left_out = depth_first(root_id)
    lanes = {session.id: Lane(session) for session in sessions}
    links = []
    now = clock.now()
    entries = Entry.objects.filter(session_id__in=lanes, kind__in=(Entry.Kind.STEP, Entry.Kind.CALL))
    for entry in entries.values_list(*TIMED_FIELDS, named=True):
        lane = lanes[entry.session_id]
        child_id = entry.binding__child_id
        seen, unseen = time_spent(entry, lane.session, now)
        lane.spans["model" if entry.kind == Entry.Kind.STEP else "child" if child_id else "tool"] += seen
        lane.spans["unknown"] += unseen
        if child_id in lanes:
            links.append(("delegation", start_of(entry), entry.session_id, child_id))
    waits = InboxItem.objects.filter(session_id__in=lanes, kind__in=REQUESTS)
    for id, start, end in waits.values_list("session_id", "created_at", "decided_at"):
        lanes[id].spans["person"].append((start, max(end or now, start)))
    sent = Message.objects.filter(
        ~Q(sender_id=""), session_id__in=lanes, state__in=(Message.State.DELIVERED, Message.State.SEEN)
    )
    for kind, at, sender, target in sent.values_list("kind", "created_at", "sender_id", "session_id"):
        links.append(("delegation" if kind == Message.Kind.TASK else "message", at, sender, target))
    return Timeline(list(lanes.values()), links, left_out)
