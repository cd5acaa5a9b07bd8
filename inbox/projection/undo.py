"""Messages that were undone in their source.

An undo comes in two steps. First a boundary is set, which a redo moves or lifts. Then the source removes what lies past
it, for good. We keep the entries through both, and only mark them.
"""

from collections.abc import Collection

from django.db.models import Q

from inbox import clock, events, limits
from inbox.lib import summaries
from inbox.models import Entry, Server, Session
from inbox.models.entry import Undo, message_of
from inbox.projection import checklists, costs, edits, usage
from inbox.store.batch import Batch


def entry_added(batch: Batch, session: Session, entry: Entry) -> None:
    """A transcript loads from its end, so the boundary's own entry may come before or after those that lie past it."""
    if not session.undone_from:
        return
    if entry.key in (session.undone_from, message_of(session.undone_from)):
        boundary_moved(batch, session)
    elif lies_past_boundary(batch, session, entry):
        mark(batch, session, [(entry, Undo.STAGED)])


def boundary_moved(batch: Batch, session: Session) -> None:
    if session.undone_from and session.pruned:
        # Reload the pruned transcript now, before the source deletes the undone steps and their costs.
        session.needs_transcript = True
    affected = Q(undo=Undo.STAGED)
    if session.undone_from and (first := batch.entry(session.id, message_of(session.undone_from))):
        affected |= Q(order__gte=first.order)
    kept = [entry for entry in load_matching(batch, session, affected) if entry.undo != Undo.REMOVED]
    marks = [(entry, Undo.STAGED if lies_past_boundary(batch, session, entry) else Undo.NONE) for entry in kept]
    mark(batch, session, marks)


def lies_past_boundary(batch: Batch, session: Session, entry: Entry) -> bool:
    if not session.undone_from:
        return False
    message = message_of(session.undone_from)
    if message_of(entry.key) == message:
        boundary = batch.entry(session.id, session.undone_from)
        return boundary is not None and entry.order >= boundary.order
    # Compare when each message began: a reply can go on after a later prompt was sent, and is not undone with it.
    first_undone = batch.entry(session.id, message)
    own_first = batch.entry(session.id, message_of(entry.key)) or entry
    return first_undone is not None and own_first.order > first_undone.order


def apply_removal(batch: Batch, server: Server, stamp: int, session: Session, event: events.EntriesRemoved) -> None:
    if event.key is None:
        removed = [entry for entry in load_matching(batch, session, Q(undo=Undo.STAGED)) if entry.undo == Undo.STAGED]
    else:
        ref = f"{session.id}/{event.key}"
        candidates = load_matching(batch, session, Q(ref__startswith=ref))
        removed = [entry for entry in candidates if entry.ref == ref or entry.ref.startswith(f"{ref}/")]
    mark(batch, session, [(entry, Undo.REMOVED) for entry in removed])


def match_transcript(batch: Batch, session: Session, keys: Collection[str], revision: int) -> None:
    """Finds what was removed while we were away. `keys` is a whole transcript, asked for after this revision."""
    # Compare messages, not entries: a stream gives some entries, such as an empty text, that a transcript omits.
    messages = {message_of(key) for key in keys}
    stored = Entry.objects.filter(session_id=session.id, revision__lte=revision).exclude(kind=Entry.Kind.TITLE)
    corrections = {}
    for ref, undo in stored.values_list("ref", "undo"):
        key = ref.partition("/")[2]
        if undo != Undo.REMOVED and message_of(key) not in messages:
            corrections[ref] = Undo.REMOVED
        elif undo == Undo.REMOVED and key in keys:
            corrections[ref] = Undo.NONE
    batch.load_entries(corrections)
    mark(batch, session, [(entry, undo) for ref, undo in corrections.items() if (entry := batch.entries.get(ref))])
    if Undo.NONE in corrections.values():
        boundary_moved(batch, session)


def load_matching(batch: Batch, session: Session, condition: Q) -> list[Entry]:
    """All of the session's entries that this batch holds, once it holds the stored ones that meet the condition."""
    batch.load_entries(Entry.objects.filter(condition, session_id=session.id).values_list("ref", flat=True))
    entries = (entry for entry in batch.entries.loaded() if entry.session_id == session.id)
    return [entry for entry in entries if entry.kind != Entry.Kind.TITLE]


def mark(batch: Batch, session: Session, marks: list[tuple[Entry, Undo]]) -> None:
    words_changed = False
    checklist_changed = False
    for entry, undo in marks:
        if entry.undo != undo:
            is_reversed = entry.undone != bool(undo)
            words_changed |= entry.kind == Entry.Kind.TEXT and is_reversed
            checklist_changed |= "checklist" in entry.description
            entry.undo = undo
            if entry.kind == Entry.Kind.CALL and is_reversed:
                edits.undo_changed(batch, session, entry)
            batch.save(entry)
            batch.save(session)
    if session.cost_of_steps is None and any(entry.cost and undo == Undo.REMOVED for entry, undo in marks):
        costs.start_adding_steps(batch, session, load_matching(batch, session, Q(cost__gt=0)))
        usage.update_rest(batch, session, clock.now())
    if words_changed:
        find_last_words(batch, session)
    if checklist_changed:
        checklists.find_latest(batch, session)


def find_last_words(batch: Batch, session: Session) -> None:
    # The database does not have this batch's marks yet.
    undone = [entry.ref for entry in batch.entries.loaded() if entry.undone]
    texts = Entry.objects.filter(session_id=session.id, kind=Entry.Kind.TEXT, undo=Undo.NONE).exclude(text="")
    latest = texts.exclude(ref__in=undone).order_by("-order")[:1]
    entries = load_matching(batch, session, Q(ref__in=list(latest.values_list("ref", flat=True))))
    remaining = [entry for entry in entries if entry.kind == Entry.Kind.TEXT and entry.text and not entry.undone]
    last = max(remaining, key=lambda entry: entry.order, default=None)
    session.last_words = summaries.ending(last.text, limits.LAST_WORDS) if last else ""
    session.last_words_order = last.order if last else 0
