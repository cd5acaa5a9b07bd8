from inbox.models import Rule, Session
from inbox.models.rule import GOVERNED
from inbox.models.session import project_name

DEFAULT_POLICY = "review"


def policy(project: str, tool: str) -> str:
    found = Rule.objects.filter(kind="policy", project=project, subject=tool).values_list("value", flat=True)
    return next(iter(found), DEFAULT_POLICY)


def projects() -> list[str]:
    roots = Session.objects.filter(parent_id="").exclude(project="").values_list("project", flat=True)
    return sorted(roots.distinct(), key=lambda project: (project_name(project).casefold(), project))


def policies() -> dict[str, dict[str, str]]:
    chosen = {(rule.project, rule.subject): rule.value for rule in Rule.objects.filter(kind="policy")}
    return {project: {tool: chosen.get((project, tool), DEFAULT_POLICY) for tool in GOVERNED} for project in projects()}
