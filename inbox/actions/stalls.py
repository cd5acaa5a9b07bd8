"""Flags a session that makes no progress, and takes the flag back when it does."""

from django.conf import settings
from django.db.models import F

from inbox import alerts, clock
from inbox.batch import writing
from inbox.models import InboxItem, Session


def is_stalled(session: Session) -> bool:
    """Waiting on a person, a child or a retry is not stalling."""
    delegating = session.below_active and session.awaited_ids
    quiet = clock.now() - session.progress_at > settings.STALL_SECONDS * clock.SECOND
    return session.state == "working" and quiet and not delegating


def sweep() -> None:
    quiet = Session.objects.filter(active=True, progress_at__lt=clock.now() - settings.STALL_SECONDS * clock.SECOND)
    new = [
        session.id
        for session in quiet.filter(run="working").exclude(stall_told=F("progress_at"))
        if is_stalled(session)
    ]
    flagged = InboxItem.objects.filter(state="pending", kind="alert", detail__about="stalled").select_related("session")
    over = [item.session_id for item in flagged if not is_stalled(item.session)]
    if not new and not over:
        return
    minutes = settings.STALL_SECONDS / 60
    summary = f"It has made no progress for {f'{minutes:g} minutes' if minutes > 1 else f'{settings.STALL_SECONDS} s'}."
    with writing() as batch:
        for session in batch.adopt(Session.objects.filter(id__in=new + over)):
            if is_stalled(session):
                # Remembered, so that a dismissed alert stays away until it has moved again.
                session.stall_told = session.progress_at
                batch.save(session)
                alerts.raise_alert(batch, session, "stalled", summary, ("stop",))
            else:
                alerts.clear(batch, session, "stalled", "it is no longer stalled")
