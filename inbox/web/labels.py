"""How states and amounts read on a page."""

import re
from collections.abc import Iterable
from itertools import pairwise

from markdown_it import MarkdownIt
from markupsafe import Markup

from inbox.models import Server, Session
from inbox.models.project import project_names
from inbox.models.session_bases.transcript import RunningCall

STATES = {"idle": "finished", "waiting": "needs you"}
CREDENTIALS = {"link": "Sign-in link", "browser": "Browser sign-in", "api": "API token", "tools": "Agent tools token"}
STEP_STATES = {"running": "working", "completed": "idle", "interrupted": "stopped", "denied": "stopped"}
TIME_UNITS = ((86400, "d"), (3600, "h"), (60, "m"), (1, "s"))
INLINE = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])

# The marks of headings, fences and tables' rules, which say nothing once their lines have run together.
BLOCK_MARKS = re.compile(r"(?<!\S)(?:#{2,6}(?= )|```\w*(?!\S)|(?:\| ?:?-{3,}:? ?)+\|)")


def inline(source: str) -> Markup:
    """A few words of Markdown, with no links or blocks."""
    return Markup(INLINE.renderInline(BLOCK_MARKS.sub("", source)))


def duration(milliseconds: int) -> str:
    """In its two largest units, as in "1m 57s". The same as `duration` in times.js."""
    seconds = max(milliseconds, 0) // 1000
    for (size, unit), (next_size, next_unit) in pairwise(TIME_UNITS):
        if seconds >= size:
            rest = seconds % size // next_size
            return f"{seconds // size}{unit}" + (f" {rest}{next_unit}" if rest else "")
    return f"{seconds}s"


def state(session: Session) -> str:
    if session.state == Session.State.IDLE and not session.ended_at and not session.cost:
        return "new"
    return STATES.get(session.state, session.state)


def step_state(outcome: str) -> str:
    return STEP_STATES.get(outcome, "failed")


def below(session: Session) -> str:
    counts = ((session.below_waiting, "waiting"), (session.below_working, "working"))
    return " · ".join(f"{count} {word}" for count, word in counts if count)


def running_calls(session: Session) -> list[RunningCall]:
    """Oldest first. Those that delegate come before the rest."""
    return sorted(session.running_calls, key=lambda call: (not call.child_id, call.order))


def model(name: str) -> str:
    return name.rpartition("/")[2]


def options(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, STATES.get(value, value)) for value in values]


def project_options(projects: list[str]) -> list[tuple[str, str]]:
    names = project_names(projects)
    return [(project, names[project]) for project in projects]


def server_options(servers: Iterable[Server]) -> list[tuple[int, str]]:
    return [(server.id, server.name) for server in servers]
