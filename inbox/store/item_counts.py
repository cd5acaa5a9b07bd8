"""Keeps each session's `requests` and `reviews` equal to how many of its inbox items wait for a person."""

from inbox import clock
from inbox.models import InboxItem, Session
from inbox.store.identity_map import IdentityMap


class ItemCounts:
    def __init__(self, sessions: IdentityMap[Session]) -> None:
        self._sessions = sessions
        # For each item, what it adds to its session's `requests` and `reviews`.
        self._counted: dict[str, tuple[bool, bool]] = {}
        self._summaries: dict[str, str] = {}

    def note_loaded(self, item: InboxItem) -> None:
        self._counted[item.id] = (item.blocks, item.under_review)
        self._summaries[item.id] = item.summary

    def update(self, item: InboxItem) -> None:
        session = self._sessions.get(item.session_id)
        assert session
        if item.pending and self._summaries.get(item.id, item.summary) != item.summary:
            self._sessions.save(session)  # its row shows the summary
        was_blocking, was_under_review = self._counted.get(item.id, (False, False))
        more_requests = item.blocks - was_blocking
        more_reviews = item.under_review - was_under_review
        if more_requests or more_reviews:
            self._counted[item.id] = (item.blocks, item.under_review)
            session.requests += more_requests
            session.reviews += more_reviews
            session.progress_at = clock.now()
            self._sessions.save(session)
