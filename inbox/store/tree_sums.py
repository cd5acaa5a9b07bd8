"""The arithmetic of a tree's sums, which `Batch` applies."""

from typing import NamedTuple

from inbox.models.session import RUNNING, Session


class Share(NamedTuple):
    """What a session adds to its parent's columns of the same names."""

    below_cost: float = 0
    below_waiting: int = 0
    below_working: int = 0
    below_active: int = 0
    done_count: int = 0
    done_cost: float = 0
    done_failed: int = 0
    done_stopped: int = 0


def share(session: Session) -> Share:
    if session.deleted:
        return Share()
    state, cost = session.state, session.tree_cost
    active = session.below_active + (session.running or session.requests > 0)
    return Share(
        below_cost=cost,
        below_waiting=session.below_waiting + (state == "waiting"),
        below_working=session.below_working + (state in RUNNING),
        below_active=active,
        done_count=0 if active else session.done_count + 1,
        done_cost=0 if active else cost,
        done_failed=0 if active else session.done_failed + (state == "failed"),
        done_stopped=0 if active else session.done_stopped + (state == "stopped"),
    )


def replace_share(parent: Session, before: Share, after: Share) -> None:
    for name, old, new in zip(Share._fields, before, after, strict=True):
        if old != new:
            setattr(parent, name, round(getattr(parent, name) + new - old, 9))
