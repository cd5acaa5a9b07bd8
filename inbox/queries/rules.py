from django.db.models import Q

from inbox import clock
from inbox.models import Budget, Grant, Policy, Project, Session
from inbox.models.policy import GOVERNED
from inbox.models.session import project_name

DEFAULT_POLICY = "review"


def policy(project: str, tool: str) -> str:
    found = Policy.objects.filter(project=project, tool=tool).values_list("effect", flat=True)
    return next(iter(found), DEFAULT_POLICY)


def projects() -> list[str]:
    paths = set(Project.objects.values_list("path", flat=True))
    return sorted(paths, key=lambda project: (project_name(project).casefold(), project))


def policies() -> dict[str, dict[str, str]]:
    chosen = {(rule.project, rule.tool): rule.effect for rule in Policy.objects.all()}
    return {project: {tool: chosen.get((project, tool), DEFAULT_POLICY) for tool in GOVERNED} for project in projects()}


def standing() -> list[Policy | Grant | Budget]:
    """Whatever decides something in a person's place, newest first."""
    rules: list[Policy | Grant | Budget] = [
        *Policy.objects.exclude(effect=DEFAULT_POLICY),
        *Grant.objects.filter(expires_at__gt=clock.now()),
        *Budget.objects.all(),
    ]
    return sorted(rules, key=lambda rule: rule.created_at, reverse=True)


def budgets(root: Session) -> list[Budget]:
    return list(Budget.objects.filter(Q(root_id=root.id) | Q(project=root.project)))
