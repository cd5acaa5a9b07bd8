"""Standing decisions and budgets."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from inbox.decisions import grants, rules
from inbox.lib.summaries import money
from inbox.models import Budget, Grant, Policy
from inbox.queries import projects, trees
from inbox.refusals import NotFound
from inbox.safeguards import budgets
from inbox.talk import policies
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.views.acts import field
from inbox.web.views.pages import show


@require_safe
def page(request: Request) -> HttpResponse:
    ours: list[Policy | Grant | Budget] = [*policies.in_force(), *grants.in_force(), *budgets.in_force()]
    ours.sort(key=lambda rule: rule.created_at, reverse=True)
    roots = trees.by_id(rule.root_id for rule in ours if not isinstance(rule, Policy) and rule.root_id)
    return show(request, Page("rules"), rules=ours, roots=roots, saved=rules.saved(), projects=projects.paths())


@require_POST
def revoke(request: Request, id: int) -> HttpResponse:
    match field(request, "kind"):
        case Policy.kind:
            policies.revoke(id)
        case Grant.kind:
            grants.revoke(id)
        case Budget.kind:
            budgets.revoke(id, request.token.person)
        case _:
            raise NotFound("There is no such rule.")
    return HttpResponseClientRefresh()


@require_POST
def revoke_saved(request: Request, id: int) -> HttpResponse:
    rules.revoke_saved(id, field(request, "saved"))
    return HttpResponseClientRefresh()


@require_POST
def set_budget(request: Request) -> HttpResponse:
    scope = {"session_id": field(request, "session"), "project": field(request, "project")}
    amount = budgets.set_budget(field(request, "amount"), request.token.person, **scope)
    if scope["project"]:
        return HttpResponseClientRefresh()
    return HttpResponse(f"The budget is {money(amount)}." if amount else "It has no budget of its own.")
