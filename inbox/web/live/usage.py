"""Today's total, and what a tree's budget cannot see."""

import json

from inbox.models import Session
from inbox.queries import usage
from inbox.safeguards import blind_spots
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def update_today(frame: Frame, since: int) -> None:
    sums = usage.latest_quarter_hours()
    if not since or any(row.revision > since for row in sums):
        listed = [(row.start, round(row.cost, 9), round(row.estimate, 9), row.unpriced_tokens) for row in sums]
        frame.draw("today-total", "today", "", macros("usage").today, json.dumps(listed, separators=(",", ":")))


def update_budget(frame: Frame, since: int, session: Session, changed: list[Session]) -> None:
    root = next((member for member in (session, *changed) if member.id == session.root_id), None)
    if not since or (root and root.revision > since):
        sentences = blind_spots.of_tree(session.root_id, root)
        frame.draw("blind-spots", "budget-note", "", macros("usage").blind_spots, sentences)
