"""An alert is an inbox item that we raise ourselves. A session has at most one pending for each subject."""

import secrets

from django.db.models import QuerySet

from inbox import clock
from inbox.items import Action, Alert, Kind, State
from inbox.items.alert import Subject
from inbox.models import InboxItem, Session
from inbox.store.batch import Batch


def pending(batch: Batch, session: Session, about: Subject) -> InboxItem | None:
    alerts = (item for item in batch.pending(session.id) if item.is_a(Alert))
    return next((item for item in alerts if item.content_as(Alert).about == about), None)


def all_pending(about: Subject) -> QuerySet[InboxItem]:
    return InboxItem.objects.filter(state=State.PENDING, kind=Kind.ALERT, detail__about=about.value)


def raise_alert(
    batch: Batch, session: Session, about: Subject, summary: str, remedies: tuple[Action, ...] = ()
) -> InboxItem:
    item = pending(batch, session, about) or InboxItem(
        id=f"alert_{secrets.token_hex(10)}", session_id=session.id, server_id=session.server_id
    )
    item.summary = summary
    # Every remedy either stops the session or writes to it.
    item.content = Alert(about=about, remedies=[] if session.obstacle else list(remedies))
    batch.save(item)
    return item


def clear(batch: Batch, session: Session, about: Subject, reason: str) -> None:
    if item := pending(batch, session, about):
        item.state = State.EXPIRED
        item.reason = reason
        item.decided_at = clock.now()
        batch.save(item)
