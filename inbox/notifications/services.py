"""Sends one message to one service, through Apprise. Apprise is imported late: it is slow, and most sites need none."""

from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple

from inbox import limits


class Outcome(Enum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    # The service may well have passed the message on.
    NO_ANSWER = "no answer"


class Draft(NamedTuple):
    title: str
    body: str


def service_for(url: str) -> Any:
    """The Apprise plugin for this URL, or None if it is not an Apprise URL."""
    import apprise

    return apprise.Apprise.instantiate(url)


def send(url: str, drafts: Iterable[Draft]) -> Outcome:
    """Sends the first of the drafts that is within the service's limits, so give the fullest first."""
    import apprise

    service = service_for(url)
    if service is None:
        return Outcome.REFUSED
    for draft in drafts:
        # A zero-width space after "@" stops chat services from alerting whoever an agent mentions.
        draft = draft._replace(body=draft.body.replace("@", "@\u200b"))
        if fits(service, draft):
            break
    else:
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
    # Apprise reports a socket's time-out as a refusal, so the time-out of the whole call has to come first.
    seconds = max(service.socket_read_timeout, limits.NOTIFICATION_ANSWER_SECONDS)
    service.socket_read_timeout = seconds + 1
    result = apprise.Apprise(service).notify(
        title=draft.title, body=draft.body, body_format=apprise.NotifyFormat.TEXT, timeout=seconds
    )
    if result.status == apprise.AppriseResultStatus.TIMEOUT:
        return Outcome.NO_ANSWER
    return Outcome.ACCEPTED if result else Outcome.REFUSED


def fits(service: Any, draft: Draft) -> bool:
    """Measures as the strictest services do: with the title, in bytes, and after conversion to HTML or Markdown."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    text = f"{draft.title}\n\n{draft.body}"
    converted = convert_between(NotifyFormat.TEXT, service.resolve_format(NotifyFormat.TEXT), text)
    too_long = 0 < service.body_maxlen < len(converted.encode())
    too_many_lines = 0 < service.body_max_line_count < len(text.splitlines())
    return not (too_long or too_many_lines)
