from django.db import models
from django.db.models import Q

from inbox.models.rule import Rule


class Budget(Rule):
    """Stops one tree, or each tree of one project, once it has spent more than this."""

    kind = "budget"

    # Exactly one of these is set. Null, since the empty string is the project of sessions that name none.
    root_id = models.TextField(null=True, unique=True)  # noqa: DJ001
    project = models.TextField(null=True, unique=True)  # noqa: DJ001
    dollars = models.FloatField()
    count_estimates = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(root_id__isnull=False, project__isnull=True)
                | Q(root_id__isnull=True, project__isnull=False),
                name="budget_of_a_tree_or_a_project",
            ),
            models.CheckConstraint(condition=Q(dollars__gt=0), name="budget_above_zero"),
        ]
