"""For each project, whether its agents' calls of our tools are allowed, reviewed or denied."""

from inbox import clock
from inbox.models import Policy
from inbox.models.policy import GOVERNED, POLICIES, Effect
from inbox.queries import projects
from inbox.refusals import NotFound, Refusal
from inbox.store.batch import Batch, writing

DEFAULT = Effect.REVIEW.value


def effect_for(project: str, tool: str) -> str:
    found = Policy.objects.filter(project=project, tool=tool).values_list("effect", flat=True)
    return next(iter(found), DEFAULT)


def by_project() -> dict[str, dict[str, str]]:
    """Each project's effect for each tool."""
    chosen = {(policy.project, policy.tool): policy.effect for policy in Policy.objects.all()}
    return {path: {tool: chosen.get((path, tool), DEFAULT) for tool in GOVERNED} for path in projects.paths()}


def in_force() -> list[Policy]:
    """The policies that decide in a person's place."""
    return list(Policy.objects.exclude(effect=DEFAULT))


def set_policies(project: str, effects: dict[str, str], by: str) -> None:
    with writing() as batch:
        for tool, effect in effects.items():
            set_policy(batch, project, tool, effect.strip().lower(), by)


def set_policy(batch: Batch, project: str, tool: str, effect: str, by: str) -> None:
    if tool not in GOVERNED or effect not in POLICIES:
        raise Refusal(f"A policy is one of {', '.join(POLICIES)}, for one of {', '.join(GOVERNED)}.")
    policy = Policy.objects.filter(project=project, tool=tool).first() or Policy(project=project, tool=tool)
    if policy.effect != effect:
        policy.effect = effect
        policy.created_by = by
        policy.created_at = clock.now()
        batch.save(policy)


def revoke(id: int) -> None:
    with writing() as batch:
        policy = Policy.objects.filter(id=id).first()
        if policy is None:
            raise NotFound("There is no such rule.")
        batch.remove(policy)
