"""Loads transcripts: in the background, or at once when a person opens a session."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from django.db.models import QuerySet

from inbox import clock, projection, sources
from inbox.events import (
    EntrySeen,
    SessionDeleted,
    StampedEvent,
)
from inbox.models import Server, Session
from inbox.projection import undo
from inbox.queries import unloaded
from inbox.store.batch import writing
from inbox.sync import mirror

SESSIONS_AT_A_TIME = 8
LONG_IMPORT = 50


def next_without_transcript(server: Server, skipping: Collection[str] = ()) -> list[Session]:
    """Sessions whose transcripts we lack, most wanted first."""
    sessions = to_load(server).exclude(id__in=skipping)
    return list(sessions.order_by("-opened_at", "-updated_at")[:SESSIONS_AT_A_TIME])


def to_load(server: Server) -> QuerySet[Session]:
    return Session.objects.filter(needs_transcript=True, server=server).exclude(unloaded.left_until_wanted(server))


def record_progress(server: Server, failing: Collection[str]) -> None:
    """Has the pages say how much of a long import is left."""
    left = to_load(server).exclude(id__in=failing).count()
    left = left if left >= LONG_IMPORT else 0
    if left != server.left_to_import:
        with writing() as batch:
            stored = batch.server(server.id)
            server.left_to_import = stored.left_to_import = left
            batch.save(stored)


def load_transcript(server: Server, session: Session) -> None:
    last_page: list[StampedEvent] = []
    keys: set[str] = set()
    try:
        for page in server.require(sources.Transcripts).transcript(session.ref):
            projection.apply(server, last_page)
            last_page = page
            keys.update(event.key for _, event in page if isinstance(event, EntrySeen))
    except sources.Gone:
        last_page = [(clock.stamp(), SessionDeleted(session=session.id))]
    except sources.SourceError:
        # The pages that came are kept, and the session still needs its transcript.
        projection.apply(server, last_page)
        raise
    # The last page is stored in the same write as the session, since most transcripts have only one page.
    with writing() as batch:
        projection.apply_in(batch, server, last_page)
        if loaded := batch.session(session.id):
            if not server.source.transcripts_only_grow:
                undo.match_transcript(batch, loaded, keys, session.revision)
            missed_events_meanwhile = loaded.transcript_gaps > session.transcript_gaps
            loaded.needs_transcript = missed_events_meanwhile and not loaded.deleted
            loaded.pruned = False
            batch.save(loaded)
            if loaded.updated_at > clock.now() - clock.DAY:
                batch.topics.add("outbox")  # its parent may be waiting for its result


def open_session(session: Session) -> None:
    """Loads the newest entries at once, since a person is looking."""
    if session.needs_transcript and session.server.up:
        with suppress(sources.SourceError):
            for page in islice(session.server.require(sources.Transcripts).transcript(session.ref), 1):
                projection.apply(session.server, page)
            if session.server.source.reading_loads_directory and session.updated_at < clock.now() - unloaded.WEEK:
                mirror.catch_up(session.server, session)


def want_transcript(id: str) -> None:
    """Queues the transcript for loading, even if the session is old or was pruned."""
    with writing() as batch:
        if session := batch.session(id):
            if session.pruned and session.server.supports(sources.Transcripts):
                session.pruned, session.needs_transcript = False, True
            session.transcript_wanted = True
            batch.save(session)


def mark_opened(id: str) -> None:
    """Ends "Your turn", and puts the session's transcript first among those to be loaded."""
    with writing() as batch:
        if session := batch.session(id):
            session.opened_at = max(clock.now(), session.ended_at)
            batch.save(session)


def whole_transcript(session: Session) -> None:
    """Loads it now, if it is incomplete and its server can be asked."""
    incomplete = session.needs_transcript or session.pruned
    if incomplete and session.server.up and session.server.supports(sources.Transcripts):
        with suppress(sources.SourceError):
            load_transcript(session.server, session)


def load_all(project: str, server_id: int | None) -> None:
    """Has the background loader fetch these sessions' transcripts, however old they are."""
    with writing() as batch:
        unloaded.sessions(project, server_id).update(transcript_wanted=True)
        batch.topics.add("history")
