"""Standing decisions."""

from inbox import clock
from inbox.batch import Batch, writing
from inbox.models import Rule
from inbox.models.rule import GOVERNED, POLICIES
from inbox.refusals import Refusal


def set_policies(project: str, policies: dict[str, str], by: str) -> None:
    with writing() as batch:
        for tool, policy in policies.items():
            set_policy(batch, project, tool, policy.strip().lower(), by)


def set_policy(batch: Batch, project: str, tool: str, policy: str, by: str) -> None:
    if tool not in GOVERNED or policy not in POLICIES:
        raise Refusal(f"A policy is one of {', '.join(POLICIES)}, for one of {', '.join(GOVERNED)}.")
    which = {"kind": "policy", "project": project, "subject": tool}
    rule = Rule.objects.filter(**which).first() or Rule(**which)
    if rule.value != policy:
        rule.value, rule.created_by, rule.created_at = policy, by, clock.now()
        batch.save(rule)
