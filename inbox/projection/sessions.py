"""Sessions: what they are, where they stand in their tree, and whether they run."""

from inbox import clock, events, limits, sources
from inbox.models import Entry, InboxItem, Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.projection import costs, entries, requests, sharing, signals, undo
from inbox.refusals import Refusal
from inbox.store.batch import Batch

LABEL = 300
TITLE = ":title"


def find(batch: Batch, server: Server, id: str) -> Session:
    """The session, or a stand-in for it: its events may come before the one that announces it."""
    session = batch.session(id)
    if session is None:
        session = Session(id=id, root_id=id, server_id=server.id, project=server.project, opened_at=server.created_at)
        session.needs_transcript = server.supports(sources.Transcripts)
        batch.save(session)
    return session


def outdated(stamp: int, newest: int) -> bool:
    # A stamp from the future means that our clock was set back, and must not silence the server.
    return stamp < newest <= clock.stamp()


def seen(batch: Batch, server: Server, stamp: int, session: Session, event: events.SessionSeen) -> None:
    label = (session.title, session.project, session.path)
    if event.parent and not session.parent_id:
        try:
            join(batch, session, find(batch, server, event.parent))
        except Refusal:
            # Only an agent that posts can be answered with a refusal. Any other's session becomes a root.
            if server.posts_events:
                raise
    if not session.known and (
        event.created_at is not None
        or event.title is not None
        or event.parent
        or not server.supports(sources.Transcripts)
    ):
        # Announced before anything else was heard of it, so there is no transcript to fetch.
        session.needs_transcript = session.needs_transcript and session.updated_at > 0
        session.known = True
        session.created_at = event.created_at or session.updated_at or clock.now()
        if session.below_active or session.done_count:
            for member in batch.subtree(session):
                batch.redraw(member)
    fresh = not outdated(stamp, session.title_stamp)
    for name in ("title", "project", "directory", "agent", "model"):
        if (value := getattr(event, name)) and (fresh or not getattr(session, name)):
            setattr(session, name, value if name in ("project", "directory") else value[:LABEL])
    if fresh and event.archived is not None:
        session.archived = event.archived
    if fresh and event.undone_from is not None and event.undone_from != session.undone_from:
        session.undone_from = event.undone_from
        undo.boundary_moved(batch, session)
    if fresh and (event.title or event.archived is not None or event.undone_from is not None):
        session.title_stamp = stamp
    if session.title != label[0]:
        index_title(batch, session)
    if event.cost:
        costs.total_reported(batch, session, event.cost)
    session.updated_at = max(session.updated_at, event.updated_at or 0, session.created_at)
    batch.save(session)
    if label != (session.title, session.project, session.path) and (session.requests or session.below_active):
        # Cards name the path to whoever asks.
        for item in batch.adopt_items(InboxItem.objects.filter(state="pending", session__root_id=session.root_id)):
            batch.redraw(item)
        for item in batch.pending(session.id):
            batch.redraw(item)


def index_title(batch: Batch, session: Session) -> None:
    """As an entry that no transcript shows, so that one full-text index serves for all."""
    ref = f"{session.id}/{TITLE}"
    entry = batch.entry(session.id, TITLE) or Entry(
        ref=ref, session_id=session.id, kind=Entry.Kind.TITLE, status=Entry.Status.COMPLETED, order=0
    )
    entry.text = session.title
    batch.save(entry)


def join(batch: Batch, session: Session, parent: Session) -> None:
    if session.id in (parent.id, *parent.ancestor_ids):
        raise Refusal(f"{parent.id} cannot be the parent of {session.id}: that would make a cycle.", "parent")
    # Changes in this batch are not yet summed, so only a session made by this very event surely has no children.
    members = (
        batch.subtree(session)
        if session.known or session.id in batch.parents or session.listing_revision
        else [session]
    )
    above = f"{parent.path}{parent.id}/"
    if (above + members[-1].path).count("/") > limits.TREE_DEPTH:
        raise Refusal(f"{session.id} would lie more than {limits.TREE_DEPTH} levels deep.", "parent")
    session.parent_id = parent.id
    batch.parents.add(parent.id)
    for member in members:
        member.path, member.root_id = above + member.path, parent.root_id
        if not member.stopped_at:
            member.stopped_at, member.stopped_by = parent.stopped_at, parent.stopped_by
        batch.save(member)
        if member.requests:
            for item in batch.pending(member.id):
                batch.redraw(item)


def state_seen(batch: Batch, server: Server, stamp: int, session: Session, event: events.StateSeen) -> None:
    starts = event.state in RUNNING
    sharing.note(batch, server, stamp, session, starts)
    if outdated(stamp, session.run_stamp) or sharing.runs_elsewhere(batch, server, stamp, session, starts):
        return
    at = event.at or clock.now()
    # A snapshot says that a run failed, but not why.
    if event.detail or event.state != session.run or (event.at or 0) > session.ended_at + clock.SECOND:
        session.detail = event.detail[:2000]
    cut_off = event.state == "stopped" and session.running and session.unreachable_since
    if cut_off and batch.server(server.id).problem:
        # A run that a crash cut off bears no time of its end.
        at, session.detail = max(at, session.unreachable_since), "it ended while its server was out of reach"
    if starts and not session.running:
        session.started_at, session.interrupted_at, session.progress_at = at, 0, clock.now()
    if not starts and (session.running or (event.at and event.at > session.ended_at)):
        session.ended_at = at
    if not starts and session.running:
        # The two times come from different clocks, so a look before the end could otherwise seem to follow it.
        session.opened_at = min(session.opened_at, at - 1)
    if starts != session.running:
        session.updated_at = max(session.updated_at, at)
        batch.topics.add("outbox")
        for message in batch.messages(session.id):
            batch.redraw(message)  # one that an idle session has not read is shown as such
    if session.run == Session.Run.RETRYING:
        session.progress_at = clock.now()
    if session.unreachable_since:
        entries.note_outage(batch, session)
    session.run, session.run_stamp, session.unreachable_since = event.state, stamp, 0
    session.retry_at = event.retry_at or 0
    batch.save(session)
    if not starts:
        entries.interrupt_open(batch, session)
        signals.run_ended.send(None, batch=batch, session=session)
        requests.run_ended(batch, server, stamp, session)


def deleted(batch: Batch, server: Server, stamp: int, session: Session, event: events.SessionDeleted) -> None:
    members = batch.subtree(session)
    signals.deleting_sessions.send(None, batch=batch, sessions=members)
    for member in members:
        batch.drop_transcript(member.id)
        member.cost_of_steps = None
        member.deleted, member.needs_transcript, member.run, member.run_stamp = True, False, Session.Run.STOPPED, stamp
        member.open_entries, member.recent, member.last_words, member.last_words_order = {}, [], "", 0
        member.copied_cost, member.title_stamp, member.other_runs = 0, 0, {}
        batch.save(member)


def needs_transcript(
    batch: Batch, server: Server, stamp: int, session: Session, event: events.TranscriptOutdated
) -> None:
    if session.deleted:
        # Listed again after its deletion: it was restored, or its server came back with the right data.
        if event.updated_at is None or stamp <= session.run_stamp:
            return
        session.deleted = False
        index_title(batch, session)
    elif event.updated_at is not None and event.updated_at <= session.updated_at and not session.unreachable_since:
        return
    session.needs_transcript = True
    session.transcript_gaps += event.updated_at is None
    session.updated_at = max(session.updated_at, event.updated_at or 1)
    batch.save(session)


def prompted(batch: Batch, server: Server, stamp: int, session: Session, event: events.Prompted) -> None:
    signals.prompt_seen.send(None, batch=batch, session=session, event=event)
