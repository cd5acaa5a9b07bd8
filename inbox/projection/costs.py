"""What a session has spent. Money that was spent stays counted.

A source reports a total, of which we keep the highest, so a stale report changes nothing. But a source may lower its
total when it removes undone steps, and the highest total would then hide new spending. So once a session has lost a
step, we also add up the costs of its steps, and the larger figure counts.
"""

from inbox.models import Entry, Server, Session
from inbox.store.batch import Batch


def total_reported(batch: Batch, session: Session, total: float) -> None:
    if total > session.reported_cost:
        session.reported_cost = total
        batch.spenders.append(session)


def step_cost_rose(batch: Batch, server: Server, session: Session, step: Entry, cost: float) -> None:
    increase = cost - step.cost
    step.cost = cost
    if is_copied(session, step):
        if server.source.forks_copy_cost:
            session.copied_cost = round(session.copied_cost + increase, 9)
    elif session.cost_of_steps is not None:
        session.cost_of_steps = round(session.cost_of_steps + increase, 9)
        batch.spenders.append(session)


def start_adding_steps(batch: Batch, session: Session, entries: list[Entry]) -> None:
    """`entries` must hold each entry of the session that has a cost."""
    session.cost_of_steps = round(sum(entry.cost for entry in entries if not is_copied(session, entry)), 9)
    batch.spenders.append(session)


def is_copied(session: Session, step: Entry) -> bool:
    """Whether a fork copied the step from its original."""
    return step.at < session.created_at
