"""How states and amounts read on a page."""

from itertools import pairwise

from inbox.models import Session
from inbox.models.session_bases.transcript import RunningCall

STATES = {"idle": "finished", "waiting": "needs you"}
CREDENTIALS = {"link": "Sign-in link", "browser": "Browser sign-in", "api": "API token", "tools": "Agent tools token"}
STEP_STATES = {"running": "working", "completed": "idle", "interrupted": "stopped", "denied": "stopped"}
TIME_UNITS = ((86400, "d"), (3600, "h"), (60, "m"), (1, "s"))
# A tree, or a branch in it, is folded once more subagents than this are busy. A folded root still shows its first few.
UNFOLDED_TREE = 6
UNFOLDED_BRANCH = 4
SHOWN_CHILDREN = 3


def duration(milliseconds: int) -> str:
    """In its two largest units, as in "1m 57s". The same as `duration` in times.js."""
    seconds = max(milliseconds, 0) // 1000
    for (size, unit), (next_size, next_unit) in pairwise(TIME_UNITS):
        if seconds >= size:
            rest = seconds % size // next_size
            return f"{seconds // size}{unit}" + (f" {rest}{next_unit}" if rest else "")
    return f"{seconds}s"


def state(session: Session) -> str:
    if session.state == Session.State.IDLE and not session.ended_at and not session.cost:
        return "new"
    return STATES.get(session.state, session.state)


def step_state(outcome: str) -> str:
    return STEP_STATES.get(outcome, "failed")


def active_subagents(session: Session) -> str:
    counts = ((session.below_waiting, "waiting"), (session.below_working, "working"))
    return " · ".join(f"{count} {state}" for count, state in counts if count)


def folded_children(session: Session) -> int:
    """How many busy children the overview hides in the session's fold. trees.css hides the same ones."""
    is_root = not session.parent_id
    if session.below_active - session.below_waiting <= (UNFOLDED_TREE if is_root else UNFOLDED_BRANCH):
        return 0
    return max(session.busy_children - (SHOWN_CHILDREN if is_root else 0), 0)


def shown_call(session: Session) -> RunningCall | None:
    """The running call that a row names: the latest, but a delegation only if nothing else runs."""
    return max(session.running_calls, key=lambda call: (not call.child_id, call.order), default=None)


def model(name: str) -> str:
    return name.rpartition("/")[2]
