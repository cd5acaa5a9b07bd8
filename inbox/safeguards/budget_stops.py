"""Stops a tree in the same write that records the cost which passes its budget."""

from collections.abc import Collection

from inbox.control.stop_marks import mark_stopped
from inbox.items import Action, Kind, State
from inbox.items.alert import Subject
from inbox.lib.summaries import money
from inbox.models import Budget, InboxItem, Session
from inbox.safeguards import alerts
from inbox.store.batch import Batch


def budget_of(budgets: Collection[Budget], root: Session) -> Budget | None:
    """The tree's own budget comes before its project's."""
    own = [budget for budget in budgets if budget.root_id == root.id]
    of_project = [budget for budget in budgets if budget.project == root.project]
    return next(iter(own + of_project), None)


def spent(budget: Budget | None, root: Session) -> float:
    """As far as this budget counts it."""
    is_counted = budget is None or budget.count_estimates
    return round(root.tree_cost + (root.tree_estimate if is_counted else 0), 9)


def enforce(batch: Batch) -> None:
    """Only a rise in cost is checked, so a person's prompt to a tree past its budget still gets one step."""
    # Stopped trees can still spend, as a step under way adds its cost later. Their alerts need the new amount.
    stopped_roots = {session.root_id for session in batch.spenders if session.stopped_at}
    # Check the spender's stop mark, not the root's: a person can restart a subagent while its root stays stopped.
    spending_roots = {session.root_id for session in batch.spenders if not session.stopped_at}
    if not stopped_roots and not (spending_roots and batch.budgets):
        return
    batch.roll_up()
    for root in filter(None, map(batch.session, spending_roots | stopped_roots)):
        budget = budget_of(batch.budgets, root)
        if root.id in spending_roots and budget and spent(budget, root) > budget.dollars and root.active:
            if can_stop(batch, root):
                mark_stopped(batch, root, "its budget")
            if root.stopped_at or not was_dismissed(root, budget):
                write_alert(batch, root)
        elif root.id in stopped_roots and alerts.pending(batch, root, Subject.BUDGET):
            write_alert(batch, root)


def can_stop(batch: Batch, root: Session) -> bool:
    return batch.server(root.server_id).can_stop and not root.obstacle


def was_dismissed(root: Session, budget: Budget) -> bool:
    """A tree that we cannot stop spends on, and must not raise the alert again with each step."""
    alerts_since = InboxItem.objects.filter(session=root, kind=Kind.ALERT, decided_at__gte=budget.created_at)
    return alerts_since.filter(detail__about=Subject.BUDGET.value, state=State.DISMISSED).exists()


def has_room(batch: Batch, root: Session) -> bool:
    budget = budget_of(batch.budgets, root)
    return budget is None or budget.dollars > spent(budget, root)


def write_alert(batch: Batch, root: Session) -> None:
    """Raises the alert of a tree that its budget has stopped, or updates the alert's amounts and remedy."""
    budget = budget_of(batch.budgets, root)
    dollars = spent(budget, root)
    amount = f"an estimated {money(dollars)}" if dollars > root.tree_cost else money(dollars)
    if budget and not root.stopped_at and not can_stop(batch, root):
        summary = f"This tree has spent {amount}, past its budget of {money(budget.dollars)}, and is not stopped."
        alerts.raise_alert(batch, root, Subject.BUDGET, f"{summary} Stop it where it runs.")
        return
    if budget is None:
        summary = f"This tree was stopped by a budget that has been removed. It has spent {amount}."
    elif has_room(batch, root):
        summary = f"This tree was stopped by its budget, which is now {money(budget.dollars)}. It has spent {amount}."
    else:
        summary = f"This tree has spent {amount}, past its budget of {money(budget.dollars)}, so it was stopped."
    remedy = Action.RESUME if has_room(batch, root) else Action.RAISE
    alerts.raise_alert(batch, root, Subject.BUDGET, summary, (remedy,))
