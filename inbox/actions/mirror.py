"""Catching up with a server: connecting, reconnecting and recovering are all this."""

from contextlib import suppress
from itertools import islice

from django.db.models import Q

from inbox import clock, projection, sources
from inbox.batch import writing
from inbox.events import Behind, Heard, SessionDeleted, SessionSeen, StateSeen
from inbox.models import Server, Session

WEEK = 7 * clock.DAY


def catch_up(server: Server, *opened: Session) -> None:
    """What waits and what runs. The rest of history follows behind."""
    watched = list(Session.objects.filter(server=server, active=True).only("id", "directory", "run", "requests"))
    watched = [session for session in watched if session.running or session.requests]
    heard = server.source.live([s.ref for s in (*watched, *opened)], [s.ref for s in watched if s.requests])
    # Their transcripts may have a gap, which the stream's newer events would hide from the session list.
    gaps = {s.id for s in watched} | {event.session for _, event in heard if isinstance(event, StateSeen)}
    projection.apply(server, [*heard, *((0, Behind(session=id)) for id in gaps)])


def list_sessions(server: Server) -> None:
    before = set(Session.objects.filter(server=server, deleted=False).values_list("id", flat=True))
    for page in server.source.sessions():
        projection.apply(server, page)
        before -= {event.session for _, event in page if isinstance(event, SessionSeen)}
    for id in before:
        # Paging can miss a session that was updated meanwhile.
        if not server.source.exists(sources.Ref(id, "")):
            projection.apply(server, [(clock.stamp(), SessionDeleted(session=id))])


def next_behind(server: Server) -> list[Session]:
    """Sessions whose transcripts we lack, most wanted first."""
    sessions = Session.objects.filter(behind=True, server=server).order_by("-opened_at", "-updated_at")
    if server.source.reading_boots:
        recent = clock.now() - WEEK
        opened = Q(opened_at__gt=max(recent, server.created_at))
        sessions = sessions.filter(Q(updated_at__gt=recent) | opened | Q(known=False) | Q(active=True))
    return list(sessions[:8])


def load_transcript(server: Server, session: Session) -> None:
    heard: list[Heard] = []
    try:
        for page in server.source.transcript(session.ref):
            projection.apply(server, heard)
            heard = page
    except sources.Gone:
        heard = [(clock.stamp(), SessionDeleted(session=session.id))]
    except sources.Rejected as error:
        if not error.isolated:
            raise
    # With the last page, since most transcripts have only one.
    with writing() as batch:
        projection.apply_in(batch, server, heard)
        if loaded := batch.session(session.id):
            loaded.behind, loaded.pruned = loaded.gaps > session.gaps and not loaded.deleted, False
            batch.save(loaded)
            if loaded.updated_at > clock.now() - clock.DAY:
                batch.topics.add("outbox")  # its parent may be owed its result


def open_session(session: Session) -> None:
    """A person is looking, so the newest entries cannot wait for their turn."""
    if session.behind and session.server.up:
        with suppress(sources.SourceError):
            for page in islice(session.server.source.transcript(session.ref), 1):
                projection.apply(session.server, page)
            if session.server.source.reading_boots and session.updated_at < clock.now() - WEEK:
                catch_up(session.server, session)


def mark_opened(id: str) -> None:
    with writing() as batch:
        if session := batch.session(id):
            if session.pruned and not session.server.is_agent:
                session.pruned, session.behind = False, True
            session.opened_at = max(clock.now(), session.ended_at)
            batch.save(session)


def whole_transcript(session: Session) -> None:
    if (session.behind or session.pruned) and session.server.up and not session.server.is_agent:
        with suppress(sources.SourceError):
            load_transcript(session.server, session)
