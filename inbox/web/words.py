"""How states and amounts read on a page."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from inbox.models import Session
from inbox.models.session import project_name as project_name

STATES = {"idle": "finished", "waiting": "needs you"}
STEP_STATES = {"running": "working", "completed": "idle", "failed": "failed", "interrupted": "stopped"}
INLINE = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])


def inline(source: str) -> Markup:
    """A few words of Markdown, with no links or blocks."""
    return Markup(INLINE.renderInline(source))


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${max(dollars, 0.001):.3f}"


def duration(milliseconds: int) -> str:
    """As `duration` in times.js."""
    seconds = max(milliseconds, 0) // 1000
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size * (1 if unit == "m" else 2):
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def state(session: Session) -> str:
    return (
        "new"
        if session.state == "idle" and not session.ended_at and not session.cost
        else STATES.get(session.state, session.state)
    )


def below(session: Session) -> str:
    counts = ((session.below_waiting, "waiting"), (session.below_working, "working"))
    return " · ".join(f"{count} {word}" for count, word in counts if count)


def running_calls(session: Session) -> list[list]:
    """Each as [order, tool, summary, child id], oldest first. Those that delegate come before the rest."""
    return sorted((line for line in session.open_entries.values() if len(line) > 1), key=lambda c: (not c[3], c[0]))


def model(name: str) -> str:
    return name.rpartition("/")[2]
