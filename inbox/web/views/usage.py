"""The Usage page."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from inbox import clock
from inbox.lib import zones
from inbox.models.usage_sum import DIMENSIONS
from inbox.queries import projects, usage
from inbox.refusals import Refusal
from inbox.web import usage_chart
from inbox.web.form_fields import KeywordField, NumberField, TextField
from inbox.web.forms import Form
from inbox.web.guard import Request
from inbox.web.live.page import Page
from inbox.web.responses import page_response

# loader.js sends the browser's time zone in this header.
ZONE_HEADER = "X-Sessionsite-Zone"
# The value of `period`, with its label.
PERIODS = {"1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", "all": "All time"}
DEFAULT_PERIOD = "30"
TREES_A_PAGE = 20


class DayField(forms.DateField):
    def __init__(self) -> None:
        super().__init__(required=False, error_messages={"invalid": "Write a date like 2030-12-31."})

    def validate(self, value: date | None) -> None:
        if value and not 1970 <= value.year < 2100:
            raise ValidationError("A date must be in the years 1970 to 2099.")


class UsageForm(Form):
    period = KeywordField()
    since = DayField()
    until = DayField()
    project = TextField()
    model = TextField()
    source = TextField()
    page = NumberField(default=1, max_value=10**6)


@require_safe
def page(request: Request) -> HttpResponse:
    form = UsageForm.read(request.GET)
    zone = zones.find(request.headers.get(ZONE_HEADER, "")) or ZoneInfo("UTC")
    today = usage.day_of(clock.now(), zone)
    # An empty value is a scope too: it stands for the sessions that name no project, or no model.
    scopes = [usage.Scope(name, form[name]) for name in DIMENSIONS if name in request.GET]
    if len(scopes) > 1:
        raise Refusal("Choose only one of project, model and source.")
    scope = scopes[0] if scopes else usage.Scope()

    first, last = form["since"], form["until"] or today
    when = {name: form[name] for name in ("since", "until") if form[name]}
    if not when:
        when = {"period": form["period"] if form["period"] in PERIODS else DEFAULT_PERIOD}
        first = None if when["period"] == "all" else today - timedelta(int(when["period"]) - 1)
    if first and first > last:
        raise Refusal(f"The period would begin on {first}, which is after its end on {last}.")
    period = usage.days(first or date(1970, 1, 1), last, zone)

    by_day = {date.fromisoformat(day): amounts for day, amounts in usage.by_day(period, zone, scope)}
    first = first or min(by_day, default=last)
    return page_response(
        request,
        Page("usage"),
        periods=PERIODS,
        when=when,
        scope=dict(scopes),
        first=first,
        last=last,
        zone=zone.key,
        total=usage_chart.total(list(by_day.values())),
        by_day=by_day,
        chart=usage_chart.Chart(by_day, first, last) if by_day and first < last else None,
        groups={} if scopes else {name: usage.by_dimension(name, period) for name in DIMENSIONS},
        ranking=usage.costliest_trees(period, scope, (form["page"] - 1) * TREES_A_PAGE, TREES_A_PAGE),
        number=form["page"],
        projects=projects.paths(),
    )
