"""Catches up with a server from its snapshots, each time that we connect to it."""

from inbox import clock, projection, sources
from inbox.events import (
    Listed,
    RequestSeen,
    SessionDeleted,
    StampedEvent,
    StateSeen,
    TranscriptOutdated,
)
from inbox.models import InboxItem, Server, Session


def catch_up(server: Server, *opened: Session, again: bool = False) -> list[sources.SourceError]:
    """Stores which requests wait and which sessions run. Returns the failures that left the snapshot incomplete."""
    watched = list(Session.objects.filter(server=server, active=True).only("id", "directory", "run", "requests"))
    watched = [session for session in watched if session.running or session.requests]
    source = server.require(sources.Snapshots)
    snapshot = source.live([s.ref for s in (*watched, *opened)], [s.ref for s in watched if s.requests])
    # These transcripts may have a gap, which the stream's newer events would hide from the session list.
    in_snapshot = {event.session for event in snapshot.events if isinstance(event, StateSeen)}
    watched_ids = {session.id for session in watched}
    # On a retry, skip the watched sessions: the first attempt marked them, or the stream has covered them since.
    with_gaps = in_snapshot - watched_ids if again else in_snapshot | watched_ids
    outdated = [(0, TranscriptOutdated(session=id)) for id in with_gaps]
    projection.apply(server, [*events_of(server, snapshot), *outdated])
    return snapshot.failures


def events_of(server: Server, snapshot: sources.Snapshot) -> list[StampedEvent]:
    """Adds the list of pending requests. For a directory that could not be listed, ours count as still pending."""
    pending = {event.id for event in snapshot.events if isinstance(event, RequestSeen)}
    if snapshot.unlisted:
        held = InboxItem.objects.filter(state="pending", server=server).values_list("id", "session__directory")
        pending |= {id for id, directory in held if not directory or directory in snapshot.unlisted}
    return [(snapshot.stamp, event) for event in (*snapshot.events, Listed(requests=pending))]


def list_sessions(server: Server) -> set[str]:
    """Returns the stored sessions that the list lacks. They may still exist: paging can miss one that was updated."""
    missing = set(Session.objects.filter(server=server, deleted=False).values_list("id", flat=True))
    for page in server.require(sources.Snapshots).sessions():
        projection.apply(server, page)
        missing -= {event.session for _, event in page if not isinstance(event, Listed)}
    return missing


def delete_if_gone(server: Server, id: str) -> None:
    if not server.require(sources.Snapshots).exists(sources.Ref(id, "")):
        projection.apply(server, [(clock.stamp(), SessionDeleted(session=id))])
