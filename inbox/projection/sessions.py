"""Sessions: what they are, and where they stand in their tree."""

from inbox import clock, events, limits, sources
from inbox.models import Entry, InboxItem, Server, Session
from inbox.projection import checklists, costs, runs, signals, undo, usage
from inbox.refusals import Refusal
from inbox.store.batch import Batch

LABEL_LENGTH = 300
# The key of the entry that holds a session's title for search.
TITLE_KEY = ":title"


def find(batch: Batch, server: Server, id: str) -> Session:
    """The session, or a placeholder for it, since its other events may come before the one that announces it."""
    session = batch.session(id)
    if session is None:
        session = Session(id=id, root_id=id, server_id=server.id, project=server.project, opened_at=server.created_at)
        session.source = server.program.family
        session.needs_transcript = server.supports(sources.Transcripts)
        batch.save(session)
    return session


def apply_session(batch: Batch, server: Server, stamp: int, session: Session, event: events.SessionSeen) -> None:
    old_title = session.title
    old_model = session.model
    was_known = session.known
    old_place = place_of(session)
    if event.parent and not session.parent_id:
        try:
            attach_to_parent(batch, session, find(batch, server, event.parent))
        except Refusal:
            # Only a source that posts its events can be sent a refusal. With any other, the session stays a root.
            if server.posts_events:
                raise
    if not session.known and is_announcement(server, event):
        mark_known(batch, session, event)
    update_fields(batch, stamp, session, event)
    if session.title != old_title:
        index_title(batch, session)
    if event.cost:
        costs.total_reported(batch, session, event.cost)
    if event.cost or event.tokens or (session.unpriced_tokens and not old_model):
        spent_at = event.updated_at or (None if was_known else event.created_at) or clock.now()
        usage.total_reported(batch, session, event, min(spent_at, clock.now()))
    if event.context_limit or (old_model and session.model != old_model):
        session.context_limit = event.context_limit
    session.updated_at = max(session.updated_at, event.updated_at or 0, session.created_at)
    batch.save(session)
    relabelled = session.title != old_title or place_of(session) != old_place
    if relabelled and (session.requests or session.below_active):
        # A card shows the project, the branch and the ancestors of the session that asks.
        for item in batch.adopt_items(InboxItem.objects.filter(state="pending", session__root_id=session.root_id)):
            batch.redraw(item)
        for item in batch.pending(session.id):
            batch.redraw(item)


def place_of(session: Session) -> tuple[str, ...]:
    return session.project, session.checkout, session.branch, session.path


def is_announcement(server: Server, event: events.SessionSeen) -> bool:
    """Whether the event describes the session, rather than update one field, such as its cost."""
    describes = event.created_at is not None or event.title is not None or bool(event.parent)
    return describes or not server.supports(sources.Transcripts)


def mark_known(batch: Batch, session: Session, event: events.SessionSeen) -> None:
    if not session.updated_at:
        # This is the session's first event, so we have missed none of its transcript.
        session.needs_transcript = False
    session.known = True
    session.created_at = event.created_at or session.updated_at or clock.now()
    if session.below_active or session.done_count:
        for member in batch.subtree(session):
            batch.redraw(member)


def update_fields(batch: Batch, stamp: int, session: Session, event: events.SessionSeen) -> None:
    """An outdated event only fills in the fields that are empty."""
    outdated = runs.is_outdated(stamp, session.title_stamp)
    for name in ("title", "project", "directory", "checkout", "branch", "agent", "model"):
        value = getattr(event, name)
        if value and not (outdated and getattr(session, name)):
            setattr(session, name, value if name in ("project", "directory", "checkout") else value[:LABEL_LENGTH])
    if outdated:
        return
    if event.archived is not None:
        session.archived = event.archived
    if event.undone_from:
        session.undo_keeps_files = bool(event.undo_keeps_files)
    if event.undone_from is not None and event.undone_from != session.undone_from:
        session.undone_from = event.undone_from
        undo.boundary_moved(batch, session)
    if event.title or event.archived is not None or event.undone_from is not None:
        session.title_stamp = stamp


def index_title(batch: Batch, session: Session) -> None:
    """Stores the title as a hidden entry, so that one full-text index covers titles and transcripts."""
    ref = f"{session.id}/{TITLE_KEY}"
    entry = batch.entry(session.id, TITLE_KEY) or Entry(
        ref=ref, session_id=session.id, kind=Entry.Kind.TITLE, status=Entry.Status.COMPLETED, order=0
    )
    entry.text = session.title
    batch.save(entry)


def attach_to_parent(batch: Batch, session: Session, parent: Session) -> None:
    if session.id in (parent.id, *parent.ancestor_ids):
        raise Refusal(f"{parent.id} cannot be the parent of {session.id}: that would make a cycle.", "parent")
    # The child counts may be stale within a batch. So skip the subtree query only for a session that this event
    # created.
    may_have_children = session.known or session.id in batch.parents or session.listing_revision
    members = batch.subtree(session) if may_have_children else [session]
    ancestry = f"{parent.path}{parent.id}/"
    if (ancestry + members[-1].path).count("/") > limits.TREE_DEPTH:
        raise Refusal(f"{session.id} would lie more than {limits.TREE_DEPTH} levels deep.", "parent")
    session.parent_id = parent.id
    batch.parents.add(parent.id)
    for member in members:
        member.path = ancestry + member.path
        member.root_id = parent.root_id
        if not member.stopped_at:
            member.stopped_at = parent.stopped_at
            member.stopped_by = parent.stopped_by
        batch.save(member)
        if member.requests:
            for item in batch.pending(member.id):
                batch.redraw(item)


def apply_deletion(batch: Batch, server: Server, stamp: int, session: Session, event: events.SessionDeleted) -> None:
    members = batch.subtree(session)
    signals.deleting_sessions.send(None, batch=batch, sessions=members)
    for member in members:
        batch.drop_transcript(member.id)
        batch.files.drop(member)
        member.removed_until = member.counted_until
        member.cost_of_steps = None
        member.deleted = True
        member.needs_transcript = False
        member.run = Session.Run.STOPPED
        member.run_stamp = stamp
        member.open_entries = {}
        member.recent = []
        member.last_words = ""
        member.last_words_order = 0
        checklists.clear(member)
        member.copied_cost = 0
        member.title_stamp = 0
        member.other_runs = {}
        batch.save(member)


def mark_transcript_outdated(
    batch: Batch, server: Server, stamp: int, session: Session, event: events.TranscriptOutdated
) -> None:
    if session.deleted:
        # A server lists a deleted session again when it was restored, or the server is back on the right data.
        if event.updated_at is None or stamp <= session.run_stamp:
            return
        session.deleted = False
        index_title(batch, session)
    elif event.updated_at is not None and event.updated_at <= session.updated_at and not session.unreachable_since:
        return
    session.needs_transcript = True
    if event.updated_at is None:
        session.transcript_gaps += 1
    session.updated_at = max(session.updated_at, event.updated_at or 1)
    batch.save(session)


def announce_prompt(batch: Batch, server: Server, stamp: int, session: Session, event: events.Prompted) -> None:
    signals.prompt_seen.send(None, batch=batch, session=session, event=event)
