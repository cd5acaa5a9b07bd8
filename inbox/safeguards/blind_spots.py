"""Says what a budget cannot see of a tree's spending."""

from collections import defaultdict

from django.db.models import Q

from inbox.lib.summaries import counted, money
from inbox.models import Budget, Session
from inbox.queries import trees
from inbox.safeguards import budgets
from inbox.safeguards.budget_stops import budget_of


def of_tree(root_id: str, root: Session | None = None) -> list[str]:
    """Sentences, under whichever budget applies. `root` saves a query."""
    root = root or trees.by_id([root_id])[root_id]
    budget = budget_of(budgets.applying_to(root), root)
    return under(budget, root) if budget else []


def by_budget(in_force: list[Budget]) -> dict[int, list[Session]]:
    """For each budget's id, the running trees with tokens that it does not count."""
    found = defaultdict(list)
    for root in trees.active() if in_force else ():
        budget = None if root.parent_id else budget_of(in_force, root)
        if budget and (root.tree_unpriced_tokens or (root.tree_estimate and not budget.count_estimates)):
            found[budget.id].append(root)
    return dict(found)


def under(budget: Budget, root: Session) -> list[str]:
    sentences = []
    if root.tree_estimate and not budget.count_estimates:
        sentences.append(f"The budget does not count an estimated {money(root.tree_estimate)}.")
    if root.tree_unpriced_tokens:
        sentences.append(f"The budget cannot see {counted(root.tree_unpriced_tokens, 'token')} with no known price.")
    if silent := silent_sessions(root):
        sentences.append(f"The budget cannot see {counted(silent, 'session')} with no cost or tokens reported so far.")
    return sentences


def silent_sessions(root: Session) -> int:
    """How many of the tree's sessions have begun to run, and have reported nothing."""
    members = Session.objects.filter(Q(started_at__gt=0) | Q(ended_at__gt=0), root_id=root.id, deleted=False)
    return members.filter(reported_cost=0, counted_until=0, estimate=0, unpriced_tokens=0).count()
