"""Stops a tree in the same write that records the cost which passes its budget."""

from collections.abc import Iterable

from inbox import alerts
from inbox.batch import Batch
from inbox.models import Rule, Session
from inbox.projection.sessions import mark_stopped
from inbox.summaries import money


def budget_of(rules: Iterable[Rule], root: Session) -> float | None:
    """The tree's own budget comes before its project's."""
    budgets = {rule.root_id or rule.project: float(rule.value) for rule in rules if rule.kind == "budget"}
    return budgets.get(root.id, budgets.get(root.project))


def enforce(batch: Batch) -> None:
    """Only a rise in cost is checked, so a person's prompt to a tree past its budget still gets one step."""
    if not batch.spenders or not any(rule.kind == "budget" for rule in batch.rules):
        return
    batch.roll_up()
    # A person can set one subagent going again while its root stays stopped.
    spending = {session.root_id for session in batch.spenders if not session.stopped_at}
    for root in filter(None, map(batch.session, spending)):
        budget = budget_of(batch.rules, root)
        if budget is not None and root.tree_cost > budget and root.active:
            mark_stopped(batch, root, "its budget")
            summary = (
                f"This tree has spent {money(root.tree_cost)}, past its budget of {money(budget)}, so it was stopped."
            )
            alerts.raise_alert(batch, root, "budget", summary, ("raise",))
