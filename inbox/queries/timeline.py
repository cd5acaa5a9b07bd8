"""Where a tree's time went."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Q

from inbox import clock
from inbox.models import Entry, InboxItem, Message, Session
from inbox.models.item import REQUESTS
from inbox.models.rows import where

LANES = 300
# Where two overlap, the later one is what was really happening: a step lasts as long as its calls.
KINDS = ("model", "child", "tool", "person")

Span = tuple[int, int]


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


def merged(spans: list[Span], gap: float = 0) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def length(spans: list[Span]) -> int:
    return sum(end - start for start, end in merged(spans))


def depth_first(root_id: str) -> tuple[list[Session], int]:
    """In a tree too large to draw, the costliest branches."""
    members = where(Session, "root_id = %s AND NOT deleted", root_id)
    ranked = sorted(members, key=lambda session: (-session.tree_cost, len(session.path)))
    born = {session.id: session.created_at for session in ranked}
    order = sorted(ranked[:LANES], key=lambda s: [(born.get(id, 0), id) for id in (*s.ancestor_ids, s.id)])
    return order, len(ranked[LANES:])


def of_tree(root_id: str) -> Timeline:
    sessions, left_out = depth_first(root_id)
    lanes, links, now = {session.id: Lane(session) for session in sessions}, [], clock.now()
    entries = Entry.objects.filter(session_id__in=lanes, kind__in=("step", "call"))
    for id, kind, status, order, ended, child in entries.values_list(
        "session_id", "kind", "status", "order", "ended_at", "child_id"
    ):
        session, start = lanes[id].session, order // Entry.PLACES
        # Of one that a crash cut off we know only when it began.
        end = ended or ((session.unreachable_since or now) if status == "running" else start)
        lanes[id].spans["model" if kind == "step" else "child" if child else "tool"].append((start, max(end, start)))
        if child in lanes:
            links.append(("delegation", start, id, child))
    waits = InboxItem.objects.filter(session_id__in=lanes, kind__in=REQUESTS)
    for id, start, end in waits.values_list("session_id", "created_at", "decided_at"):
        lanes[id].spans["person"].append((start, max(end or now, start)))
    sent = Message.objects.filter(~Q(sender_id=""), session_id__in=lanes, state__in=("delivered", "seen"))
    for kind, at, sender, target in sent.values_list("kind", "created_at", "sender_id", "session_id"):
        links.append(("delegation" if kind == "task" else "message", at, sender, target))
    return Timeline(list(lanes.values()), links, left_out)
