"""Keeps the sums that each session holds about its descendants, so that drawing a tree never has to walk it."""

import heapq
from typing import NamedTuple

from inbox.models.session import Session
from inbox.models.session_bases.run import RUNNING
from inbox.store import finishing
from inbox.store.identity_map import IdentityMap


class Share(NamedTuple):
    """What a session adds to its parent's columns of the same names."""

    below_cost: float = 0
    below_estimate: float = 0
    below_unpriced_tokens: int = 0
    below_waiting: int = 0
    below_working: int = 0
    below_active: int = 0
    busy_children: int = 0
    done_count: int = 0
    done_cost: float = 0
    done_estimate: float = 0
    done_unpriced_tokens: int = 0
    done_failed: int = 0
    done_stopped: int = 0


def share(session: Session) -> Share:
    if session.deleted:
        return Share()
    state = session.state
    cost = session.tree_cost
    estimate = session.tree_estimate
    unpriced_tokens = session.tree_unpriced_tokens
    active = session.below_active + (session.running or session.requests > 0)
    waiting = session.below_waiting + (state == Session.State.WAITING)
    return Share(
        below_cost=cost,
        below_estimate=estimate,
        below_unpriced_tokens=unpriced_tokens,
        below_waiting=waiting,
        below_working=session.below_working + (state in RUNNING),
        below_active=active,
        busy_children=int(active > 0 and not waiting),
        done_count=0 if active else session.done_count + 1,
        done_cost=0 if active else cost,
        done_estimate=0 if active else estimate,
        done_unpriced_tokens=0 if active else unpriced_tokens,
        done_failed=0 if active else session.done_failed + (state == Session.State.FAILED),
        done_stopped=0 if active else session.done_stopped + (state == Session.State.STOPPED),
    )


def replace_share(parent: Session, before: Share, after: Share) -> None:
    for name, old, new in zip(Share._fields, before, after, strict=True):
        if old != new:
            setattr(parent, name, round(getattr(parent, name) + new - old, 9))


class TreeSums:
    def __init__(self, sessions: IdentityMap[Session], revision: int) -> None:
        self._sessions = sessions
        self._revision = revision
        # For each session that has a parent, what the parent's sums include of it.
        self._counted: dict[str, Share] = {}

    def note_loaded(self, session: Session) -> None:
        if session.parent_id:
            self._counted[session.id] = share(session)

    def roll_up(self) -> None:
        """Passes each change up its own branch, deepest first, so the cost never depends on the tree's size."""
        changed = self._sessions.changed
        queue = [_deepest_first(session) for session in changed.values()]
        heapq.heapify(queue)
        while queue:
            _, id = heapq.heappop(queue)
            parent = self._update_parent(changed[id])
            if parent and parent.id not in changed:
                self._sessions.save(parent)
                heapq.heappush(queue, _deepest_first(parent))

    def _update_parent(self, session: Session) -> Session | None:
        """Returns the parent, if it changed."""
        after = share(session)
        finishing.set_active(session, after.below_active > 0, self._revision)
        session.tree_updated_at = max(session.tree_updated_at, session.updated_at)
        parent = self._sessions.get(session.parent_id) if session.parent_id else None
        if parent is None:
            return None
        before = self._counted.get(session.id, Share())
        if before == after and session.tree_updated_at <= parent.tree_updated_at:
            return None
        self._counted[session.id] = after
        replace_share(parent, before, after)
        parent.tree_updated_at = max(parent.tree_updated_at, session.tree_updated_at)
        return parent


def _deepest_first(session: Session) -> tuple[int, str]:
    return -session.path.count("/"), session.id
