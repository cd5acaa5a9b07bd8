from django.db.models import Q

from inbox import clock
from inbox.models import Project, Rule, Session
from inbox.models.rule import GOVERNED
from inbox.models.session import project_name

DEFAULT_POLICY = "review"


def policy(project: str, tool: str) -> str:
    found = Rule.objects.filter(kind="policy", project=project, subject=tool).values_list("value", flat=True)
    return next(iter(found), DEFAULT_POLICY)


def projects() -> list[str]:
    paths = set(Project.objects.values_list("path", flat=True))
    return sorted(paths, key=lambda project: (project_name(project).casefold(), project))


def policies() -> dict[str, dict[str, str]]:
    chosen = {(rule.project, rule.subject): rule.value for rule in Rule.objects.filter(kind="policy")}
    return {project: {tool: chosen.get((project, tool), DEFAULT_POLICY) for tool in GOVERNED} for project in projects()}


def standing() -> list[Rule]:
    """Whatever decides something in a person's place."""
    policies = Q(kind="policy") & ~Q(value=DEFAULT_POLICY)
    return list(
        Rule.objects.filter(policies | Q(kind="budget") | Q(expires_at__gt=clock.now())).order_by("-created_at")
    )


def budgets(root: Session) -> list[Rule]:
    return list(Rule.objects.filter(Q(root_id=root.id) | Q(project=root.project), kind="budget"))
