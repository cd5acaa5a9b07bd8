"""Standing decisions and budgets."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from inbox.decisions import grants, saved_rules
from inbox.lib.summaries import money
from inbox.models import Budget, Grant, Policy
from inbox.queries import projects, trees
from inbox.refusals import NotFound
from inbox.safeguards import blind_spots, budgets
from inbox.talk import policies
from inbox.web import forms
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import page_response


@require_safe
def page(request: Request) -> HttpResponse:
    rules: list[Policy | Grant | Budget] = [*policies.in_force(), *grants.in_force(), *budgets.in_force()]
    rules.sort(key=lambda rule: rule.created_at, reverse=True)
    roots = trees.by_id(rule.root_id for rule in rules if not isinstance(rule, Policy) and rule.root_id)
    unseen = blind_spots.by_budget([rule for rule in rules if isinstance(rule, Budget)])
    return page_response(
        request,
        Page("rules"),
        rules=rules,
        roots=roots,
        unseen=unseen,
        saved=saved_rules.by_server(),
        projects=projects.paths(),
    )


@require_POST
def revoke(request: Request, id: int) -> HttpResponse:
    form = forms.RevokeRuleForm.read(request.POST)
    match form["kind"]:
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
    form = forms.RevokeSavedRuleForm.read(request.POST)
    saved_rules.revoke(id, form["saved"])
    return HttpResponseClientRefresh()


@require_POST
def set_budget(request: Request) -> HttpResponse:
    form = forms.BudgetForm.read(request.POST)
    budget = budgets.set_budget(
        form["amount"],
        request.token.person,
        session_id=form["session"],
        project=form["project"],
        count_estimates=form["count_estimates"],
    )
    if form["project"]:
        return HttpResponseClientRefresh()
    return HttpResponse(f"The budget is {money(budget.dollars)}." if budget else "It has no budget of its own.")
