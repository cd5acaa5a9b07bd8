"""Catching up with a server: connecting, reconnecting and recovering are all this."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from inbox import clock, projection, sources
from inbox.events import (
    EntrySeen,
    Listed,
    RequestSeen,
    SessionDeleted,
    SessionSeen,
    StampedEvent,
    StateSeen,
    TranscriptOutdated,
)
from inbox.models import InboxItem, Server, Session
from inbox.projection import undo
from inbox.queries.unloaded import WEEK, left_until_wanted
from inbox.store.batch import writing


def catch_up(server: Server, *opened: Session, again: bool = False) -> list[sources.SourceError]:
    """What waits and what runs. The rest of history follows behind. Returns the failures that left it incomplete."""
    watched = list(Session.objects.filter(server=server, active=True).only("id", "directory", "run", "requests"))
    watched = [session for session in watched if session.running or session.requests]
    source = server.require(sources.Snapshots)
    snapshot = source.live([s.ref for s in (*watched, *opened)], [s.ref for s in watched if s.requests])
    # Their transcripts may have a gap, which the stream's newer events would hide from the session list.
    transcript_gaps = {event.session for event in snapshot.events if isinstance(event, StateSeen)}
    watched_ids = {session.id for session in watched}
    transcript_gaps = transcript_gaps - watched_ids if again else transcript_gaps | watched_ids
    projection.apply(
        server, [*events_of(server, snapshot), *((0, TranscriptOutdated(session=id)) for id in transcript_gaps)]
    )
    return snapshot.failures


def events_of(server: Server, snapshot: sources.Snapshot) -> list[StampedEvent]:
    """Ends with the list of pending requests, which keeps those that we hold where the server gave no list."""
    pending = {event.id for event in snapshot.events if isinstance(event, RequestSeen)}
    if snapshot.unlisted:
        held = InboxItem.objects.filter(state="pending", server=server).values_list("id", "session__directory")
        pending |= {id for id, directory in held if not directory or directory in snapshot.unlisted}
    return [(snapshot.stamp, event) for event in (*snapshot.events, Listed(requests=pending))]


def list_sessions(server: Server) -> set[str]:
    """Returns the sessions that we hold and the list lacks. Paging can miss one that was updated meanwhile."""
    missing = set(Session.objects.filter(server=server, deleted=False).values_list("id", flat=True))
    for page in server.require(sources.Snapshots).sessions():
        projection.apply(server, page)
        missing -= {event.session for _, event in page if isinstance(event, SessionSeen)}
    return missing


def delete_if_gone(server: Server, id: str) -> None:
    if not server.require(sources.Snapshots).exists(sources.Ref(id, "")):
        projection.apply(server, [(clock.stamp(), SessionDeleted(session=id))])


def next_without_transcript(server: Server, skipping: Collection[str] = ()) -> list[Session]:
    """Sessions whose transcripts we lack, most wanted first."""
    sessions = Session.objects.filter(needs_transcript=True, server=server).exclude(id__in=skipping)
    sessions = sessions.order_by("-opened_at", "-updated_at")
    return list(sessions.exclude(left_until_wanted(server))[:8])


def load_transcript(server: Server, session: Session) -> None:
    stamped_events: list[StampedEvent] = []
    keys: set[str] = set()
    try:
        for page in server.require(sources.Transcripts).transcript(session.ref):
            projection.apply(server, stamped_events)
            stamped_events = page
            keys.update(event.key for _, event in page if isinstance(event, EntrySeen))
    except sources.Gone:
        stamped_events = [(clock.stamp(), SessionDeleted(session=session.id))]
    except sources.SourceError:
        # The pages that came are kept, and the session stays behind.
        projection.apply(server, stamped_events)
        raise
    # With the last page, since most transcripts have only one.
    with writing() as batch:
        projection.apply_in(batch, server, stamped_events)
        if loaded := batch.session(session.id):
            undo.match_transcript(batch, loaded, keys, session.revision)
            loaded.needs_transcript, loaded.pruned = (
                loaded.transcript_gaps > session.transcript_gaps and not loaded.deleted,
                False,
            )
            batch.save(loaded)
            if loaded.updated_at > clock.now() - clock.DAY:
                batch.topics.add("outbox")  # its parent may be owed its result


def open_session(session: Session) -> None:
    """A person is looking, so the newest entries cannot wait for their turn."""
    if session.needs_transcript and session.server.up:
        with suppress(sources.SourceError):
            for page in islice(session.server.require(sources.Transcripts).transcript(session.ref), 1):
                projection.apply(session.server, page)
            if session.server.source.reading_loads_directory and session.updated_at < clock.now() - WEEK:
                catch_up(session.server, session)


def want_transcript(id: str) -> None:
    """Has it loaded, even if it is old or was pruned."""
    with writing() as batch:
        if session := batch.session(id):
            if session.pruned and session.server.supports(sources.Transcripts):
                session.pruned, session.needs_transcript = False, True
            session.transcript_wanted = True
            batch.save(session)


def mark_opened(id: str) -> None:
    """Ends "Your turn", and puts its transcript first among those to be loaded."""
    with writing() as batch:
        if session := batch.session(id):
            session.opened_at = max(clock.now(), session.ended_at)
            batch.save(session)


def whole_transcript(session: Session) -> None:
    if (
        (session.needs_transcript or session.pruned)
        and session.server.up
        and session.server.supports(sources.Transcripts)
    ):
        with suppress(sources.SourceError):
            load_transcript(session.server, session)
