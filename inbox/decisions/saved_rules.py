"""Standing decisions."""

from inbox import clock, sources
from inbox.models import Budget, Grant, Policy, Server
from inbox.models.policy import GOVERNED, POLICIES
from inbox.queries import site
from inbox.refusals import NotFound, NotTaken, Refusal
from inbox.safeguards import budgets
from inbox.store.batch import Batch, writing

MODELS: dict[str, type[Policy | Grant | Budget]] = {"policy": Policy, "grant": Grant, "budget": Budget}


def set_policies(project: str, policies: dict[str, str], by: str) -> None:
    with writing() as batch:
        for tool, policy in policies.items():
            set_policy(batch, project, tool, policy.strip().lower(), by)


def set_policy(batch: Batch, project: str, tool: str, policy: str, by: str) -> None:
    if tool not in GOVERNED or policy not in POLICIES:
        raise Refusal(f"A policy is one of {', '.join(POLICIES)}, for one of {', '.join(GOVERNED)}.")
    rule = Policy.objects.filter(project=project, tool=tool).first() or Policy(project=project, tool=tool)
    if rule.effect != policy:
        rule.effect, rule.created_by, rule.created_at = policy, by, clock.now()
        batch.save(rule)


def revoke(kind: str, id: int, by: str) -> None:
    with writing() as batch:
        rule = MODELS[kind].objects.filter(id=id).first() if kind in MODELS else None
        if rule is None:
            raise NotFound("There is no such rule.")
        if isinstance(rule, Budget):
            budgets.store(batch, None, by, root_id=rule.root_id, project=rule.project)
        else:
            batch.remove(rule)


def saved() -> list[tuple[Server, list[sources.SavedRule], str]]:
    """For each server, what Always has saved there, or why we cannot say."""
    return [(server, *saved_on(server)) for server in site.servers() if server.supports(sources.Always)]


def saved_on(server: Server) -> tuple[list[sources.SavedRule], str]:
    if not server.up:
        return [], "It is out of reach."
    if not server.supports(sources.SavedRules):
        return [], server.source.unlisted_rules_note
    try:
        return server.require(sources.SavedRules).saved_rules(), ""
    except sources.SourceError as error:
        return [], str(error)


def revoke_saved(server_id: int, id: str) -> None:
    server = next((server for server in site.servers() if server.id == server_id), None)
    if server is None or not id.strip("."):
        raise NotFound("There is no such rule.")
    try:
        server.require(sources.SavedRules).revoke(id)
    except sources.SourceError as error:
        raise NotTaken(f"It was not revoked. {error}") from None
