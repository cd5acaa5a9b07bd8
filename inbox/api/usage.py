"""The endpoint for what was spent."""

from datetime import UTC, date, datetime, tzinfo
from typing import Any, Literal

from ninja import Query, Router
from pydantic import Field

from inbox.api.schemas import FromAttributes, Listing, Paging, Tokens, responses
from inbox.lib import zones
from inbox.models.usage_sum import QUARTER_HOUR
from inbox.queries import usage
from inbox.refusals import Refusal
from inbox.web.guard import Request

router = Router(tags=["people"])


class UsageQuery(Paging):
    by: Literal["day", "project", "model", "source"] = "day"
    limit: int | None = Field(default=None, ge=0, description="Default: every group.")  # type: ignore[assignment]
    since: str = Field(default="", description="An ISO date or time, or milliseconds since 1970.")
    until: str = Field(default="", description="As `since`. A date includes that whole day.")
    zone: str = Field(default="UTC", description="The time zone whose days count, such as Europe/Paris.")


class UsageGroup(FromAttributes):
    key: str = Field(description="An ISO date, or a session's `project`, `model` or `source`.")
    tokens: Tokens
    cost: float = Field(description="What was reported, in dollars.")
    estimated_cost: float | None = Field(description="For the tokens with no reported cost. Null if none has a price.")
    unpriced_tokens: int = Field(description="How many tokens have neither a reported cost nor a price.")


@router.get("/usage", response=responses(Listing[UsageGroup]))
def list_usage(request: Request, query: Query[UsageQuery]) -> Any:
    """Days come oldest first, and other groups costliest first."""
    zone = zones.find(query.zone)
    if zone is None:
        raise Refusal(f"zone: “{query.zone[:60]}” is not a time zone; write it like Europe/Paris.")
    all_time = usage.Period()
    start = covered_by("since", query.since, zone).start if query.since else all_time.start
    end = covered_by("until", query.until, zone).end if query.until else all_time.end
    if start > end:
        raise Refusal("since is after until.")
    period = usage.Period(start, end)
    groups = usage.by_day(period, zone, usage.Scope()) if query.by == "day" else usage.by_dimension(query.by, period)
    items = [
        amounts._asdict() | {"key": key, "tokens": amounts._asdict(), "estimated_cost": amounts.estimated_cost}
        for key, amounts in groups[query.offset :][: query.limit]
    ]
    return {"items": items, "count": len(groups)}


def covered_by(name: str, text: str, zone: tzinfo) -> usage.Period:
    """A date's whole day, or the quarter of an hour that holds a time."""
    try:
        if text.isdecimal():
            moment = datetime.fromtimestamp(int(text) // 1000, UTC)
        elif len(text) <= len("2030-12-31"):
            return usage.days(date.fromisoformat(text), date.fromisoformat(text), zone)
        else:
            moment = datetime.fromisoformat(text)
        at = int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp()) * 1000
    except (ValueError, OverflowError, OSError):
        raise Refusal(f"{name}: “{text[:40]}” is not a date or a time; write it like 2030-12-31.") from None
    return usage.Period(at - at % QUARTER_HOUR, at + -at % QUARTER_HOUR)
