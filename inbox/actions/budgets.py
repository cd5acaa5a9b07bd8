import re

from inbox import alerts, answers
from inbox.actions import steer
from inbox.batch import Batch, writing
from inbox.models import InboxItem, Rule, Session
from inbox.projection import budgets
from inbox.queries import rules, trees
from inbox.refusals import NotFound, Refusal
from inbox.summaries import money


def dollars(typed: str) -> float:
    amount = answers.number(re.sub(r"(?i)^(us\$|usd|\$)|(us\$|usd|\$)$", "", typed.strip()) or typed)
    if amount <= 0:
        raise Refusal("A budget must be more than zero. To have none, leave it empty.")
    return float(amount)


def set_budget(typed: str, by: str, *, session_id: str = "", project: str = "") -> float | None:
    """For a session's tree, or for each tree of a project. An empty amount removes it."""
    amount = dollars(typed) if typed.strip() else None
    if not session_id and project not in rules.projects():
        raise NotFound("There is no such project.")
    with writing() as batch:
        store(batch, amount, by, steer.own_session(batch, session_id).root_id if session_id else "", project)
    return amount


def store(batch: Batch, amount: float | None, by: str, root_id: str, project: str = "") -> None:
    scope = {"kind": "budget", "root_id": root_id, "project": project}
    for old in Rule.objects.filter(**scope):
        batch.remove(old)
    if amount:
        batch.save(Rule(**scope, value=str(amount), created_by=by))

    def covered(session: Session) -> bool:
        # Not in SQL, where it would start from every tree that the project has ever had.
        return session.id == root_id if root_id else session.project == project and not session.parent_id

    flagged = InboxItem.objects.filter(state="pending", kind="alert", detail__about="budget")
    for root in batch.adopt(filter(covered, Session.objects.filter(id__in=flagged.values("session_id")))):
        if (budgets.budget_of(batch.rules, root) or float("inf")) > root.tree_cost:
            alerts.clear(batch, root, "budget", f"{by} changed the budget")
    batch.spenders += batch.adopt(filter(covered, trees.active(root_id)))
    budgets.enforce(batch)


def raise_and_resume(batch: Batch, root: Session, typed: str, by: str) -> float:
    if not typed.strip() or (amount := dollars(typed)) <= root.tree_cost:
        raise Refusal(f"Type a budget above the {money(root.tree_cost)} that it has spent.")
    store(batch, amount, by, root.id)
    steer.write(batch, root, "You were stopped at your budget, which has been raised. Carry on where you were.", by)
    return amount
