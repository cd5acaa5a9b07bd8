"""Raises an alert for a session that makes no progress, and clears the alert when progress resumes."""

from contextlib import suppress

from django.conf import settings
from django.db.models import F

from inbox import clock, projection, sources
from inbox.events import Progressed
from inbox.items import Action
from inbox.items.alert import Subject
from inbox.models import Entry, Session
from inbox.safeguards import alerts
from inbox.store.batch import Batch, writing

# After this fraction of the stall time with no progress, we ask the server whether a running command has new output.
ASK_AFTER = 0.1


def is_stalled(session: Session) -> bool:
    """Waiting on a person, a child or a retry is not stalling."""
    quiet = clock.now() - session.progress_at > settings.STALL_SECONDS * clock.SECOND
    return session.state == Session.State.WORKING and quiet and not waits_on_child(session)


def waits_on_child(session: Session) -> bool:
    if not session.below_active:
        return False
    # A call stays unbound if the one event that named its child came while we were not connected.
    running = Entry.objects.filter(ref__in=[f"{session.id}/{key}" for key in session.open_entries])
    return bool(session.awaited_ids) or running.filter(description__has_key="delegation").exists()


def stall_summary(batch: Batch, session: Session) -> str:
    minutes = settings.STALL_SECONDS / 60
    lasted = f"{minutes:g} minutes" if minutes > 1 else f"{settings.STALL_SECONDS} s"
    stuck = f"has made no progress for {lasted}"
    running = [entry for key in session.open_entries if (entry := batch.entry(session.id, key))]
    # Blame a call only if its input is complete (`loaded`). Until then, it is the model that has stalled.
    if calls := [entry for entry in running if entry.kind == Entry.Kind.CALL and entry.loaded]:
        call = min(calls, key=lambda call: call.order)
        return f"Its {call.name} call {stuck}" + (f": {call.summary}" if call.summary else ".")
    return f"Its model, {session.model}, {stuck}." if session.model else f"It {stuck}."


def ask_about_output() -> None:
    """Asks servers whether running commands have new output, since some send no event for that."""
    threshold = clock.now() - ASK_AFTER * settings.STALL_SECONDS * clock.SECOND
    quiet = Session.objects.filter(active=True, run=Session.Run.WORKING, progress_at__lt=threshold)
    for session in quiet.select_related("server"):
        starts = [call.order // Entry.PLACES for call in session.running_calls if not call.child_id]
        if starts and session.state == Session.State.WORKING and session.server.supports(sources.OutputChecks):
            with suppress(sources.SourceError):
                if session.server.require(sources.OutputChecks).has_printed(session.ref, min(starts)):
                    projection.apply(session.server, [(clock.stamp(), Progressed(session=session.id))])


def sweep() -> None:
    ask_about_output()
    quiet = Session.objects.filter(active=True, progress_at__lt=clock.now() - settings.STALL_SECONDS * clock.SECOND)
    newly_stalled = [
        session.id
        for session in quiet.filter(run=Session.Run.WORKING).exclude(stall_alerted_for=F("progress_at"))
        if is_stalled(session)
    ]
    flagged = alerts.all_pending(Subject.STALLED).select_related("session")
    recovered = [item.session_id for item in flagged if not is_stalled(item.session)]
    if not newly_stalled and not recovered:
        return
    with writing() as batch:
        for session in batch.adopt(Session.objects.filter(id__in=newly_stalled + recovered)):
            if is_stalled(session):
                # Remembered, so that a dismissed alert stays away until the session has made progress again.
                session.stall_alerted_for = session.progress_at
                batch.save(session)
                alerts.raise_alert(batch, session, Subject.STALLED, stall_summary(batch, session), (Action.STOP,))
            else:
                alerts.clear(batch, session, Subject.STALLED, "it is no longer stalled")
