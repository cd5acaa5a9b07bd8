"""Sets and removes budgets. `budget_stops.py` enforces them."""

import re

from inbox.control import prompts
from inbox.items.alert import Subject
from inbox.lib import numbers
from inbox.lib.summaries import money
from inbox.models import Budget, Session
from inbox.queries import projects, trees
from inbox.refusals import NotFound, Refusal
from inbox.safeguards import alerts, budget_stops
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.store.rows import where


def dollars(typed: str) -> float:
    without_currency = re.sub(r"(?i)^(us\$|usd|\$)|(us\$|usd|\$)$", "", typed.strip())
    try:
        amount = numbers.parse(without_currency or typed)
    except ValueError as error:
        raise Refusal(str(error)) from None
    if amount <= 0:
        raise Refusal("A budget must be more than zero. To have none, leave it empty.")
    return float(amount)


def set_budget(
    typed: str, by: str, *, session_id: str = "", project: str = "", count_estimates: bool | None = None
) -> Budget | None:
    """For a session's tree, or for each tree of a project. An empty amount removes the budget."""
    amount = dollars(typed) if typed.strip() else None
    if not session_id and project not in projects.paths():
        raise NotFound("There is no such project.")
    with writing() as batch:
        if session_id:
            return store(batch, amount, by, count_estimates, root_id=existing_session(batch, session_id).root_id)
        return store(batch, amount, by, count_estimates, project=project)


def in_force() -> list[Budget]:
    return list(Budget.objects.all())


def applying_to(root: Session) -> list[Budget]:
    """The tree's own budget and its project's, where they are set."""
    return where(Budget, "root_id = %s OR project = %s", root.id, root.project)


def revoke(id: int, by: str) -> None:
    with writing() as batch:
        budget = Budget.objects.filter(id=id).first()
        if budget is None:
            raise NotFound("There is no such rule.")
        store(batch, None, by, root_id=budget.root_id, project=budget.project)


def store(
    batch: Batch,
    amount: float | None,
    by: str,
    count_estimates: bool | None = None,
    *,
    root_id: str | None = None,
    project: str | None = None,
) -> Budget | None:
    """Without `count_estimates`, a budget keeps its own setting, and a new one counts them."""
    # A new row, so that Revoke on a page that shows the old amount cannot remove the new one.
    for old in Budget.objects.filter(root_id=root_id, project=project):
        count_estimates = old.count_estimates if count_estimates is None else count_estimates
        batch.remove(old)
    budget = None
    if amount:
        budget = Budget(root_id=root_id, project=project, dollars=amount, created_by=by)
        budget.count_estimates = True if count_estimates is None else bool(count_estimates)
        batch.save(budget)

    def covered(session: Session) -> bool:
        # Filtered in Python: in SQL, the query would start from every tree that the project has ever had.
        return session.id == root_id if root_id else session.project == project and not session.parent_id

    flagged = alerts.all_pending(Subject.BUDGET)
    for root in batch.adopt(filter(covered, Session.objects.filter(id__in=flagged.values("session_id")))):
        if budget_stops.has_room(batch, root) and not root.stopped_at:
            alerts.clear(batch, root, Subject.BUDGET, f"{by} changed the budget")
        else:
            budget_stops.write_alert(batch, root)
    roots = batch.adopt(filter(covered, trees.by_id([root_id]).values() if root_id else trees.active()))
    for root in roots:
        batch.redraw(root)  # its page says what its budget cannot see
    batch.spenders += [root for root in roots if root.active]
    budget_stops.enforce(batch)
    return budget


def raise_and_resume(batch: Batch, root: Session, typed: str, by: str) -> float:
    passed = budget_stops.budget_of(batch.budgets, root)
    spent = budget_stops.spent(passed, root)
    if not typed.strip() or (amount := dollars(typed)) <= spent:
        raise Refusal(f"Type a budget above the {money(spent)} that it has spent.")
    store(batch, amount, by, passed.count_estimates if passed else None, root_id=root.id)
    resume(batch, root, by)
    return amount


def resume(batch: Batch, root: Session, by: str) -> None:
    prompts.queue(batch, root, "You were stopped at your budget, which has been raised. Carry on where you were.", by)
