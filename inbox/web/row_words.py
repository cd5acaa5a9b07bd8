"""Which of an agent's words a row shows."""

import re

from inbox.models import Entry, Session

PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
SENTENCE_BREAK = re.compile(r"(?<=[^\d\s][.!?])\s+|\n")


def last_paragraph(session: Session) -> str:
    """Empty if the session has said nothing since its last run began."""
    if session.last_words_order < session.started_at * Entry.PLACES:
        return ""
    return last_with_words(PARAGRAPH_BREAK.split(session.last_words))


def current_sentence(session: Session) -> str:
    """The sentence that it is writing, or has just written. Empty once it has gone on to a call."""
    calls = (entry for entry in session.recent_entries if entry.kind == Entry.Kind.CALL)
    if any(call.order > session.last_words_order for call in calls):
        return ""
    return last_with_words(SENTENCE_BREAK.split(last_paragraph(session)))


def last_with_words(pieces: list[str]) -> str:
    """Skips a piece that is only Markdown's marks, such as a rule or the end of a code block."""
    return next((piece.strip() for piece in reversed(pieces) if any(map(str.isalnum, piece))), "")
