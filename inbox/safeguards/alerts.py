"""An alert is an inbox item that we raise ourselves. A session has at most one of each kind pending."""

import secrets

from inbox import clock
from inbox.models import InboxItem, Session
from inbox.store.batch import Batch


def pending(batch: Batch, session: Session, about: str) -> InboxItem | None:
    return next((item for item in batch.pending(session.id) if item.detail.get("about") == about), None)


def raise_alert(batch: Batch, session: Session, about: str, summary: str, cures: tuple[str, ...] = ()) -> InboxItem:
    item = pending(batch, session, about) or InboxItem(
        id=f"alert_{secrets.token_hex(10)}", kind="alert", session_id=session.id, server_id=session.server_id
    )
    item.summary, item.detail = summary, {"about": about, "cures": list(cures)}
    batch.save(item)
    return item


def clear(batch: Batch, session: Session, about: str, reason: str) -> None:
    if item := pending(batch, session, about):
        item.state, item.reason, item.decided_at = "expired", reason, clock.now()
        batch.save(item)
