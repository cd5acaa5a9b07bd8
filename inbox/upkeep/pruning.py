"""Removes old transcripts."""

from django.db.models import Q

from inbox import clock
from inbox.models import ChildBinding, Entry, InboxItem, Message, Session
from inbox.models.message import OPEN
from inbox.projection import edits
from inbox.store.batch import Batch, writing

PRUNED_AT_ONCE = 20


def prune(days: int) -> tuple[int, int]:
    """Removes the transcripts of trees that have been idle this long. Returns how many sessions and entries."""
    in_use = Q(id__in=InboxItem.objects.filter(state="pending").values("session__root_id"))
    in_use |= Q(id__in=Message.objects.filter(Q(state__in=OPEN) | Q(owes_result=True)).values("session__root_id"))
    old = Session.objects.filter(
        parent_id="", active=False, tree_updated_at__lt=clock.now() - days * clock.DAY
    ).exclude(in_use)
    candidates = list(Session.objects.filter(root_id__in=old.values("id"), pruned=False).values_list("id", "root_id"))
    session_count = 0
    entry_count = 0
    # A few at a time, so that a running site is never kept waiting.
    for start in range(0, len(candidates), PRUNED_AT_ONCE):
        ids, root_ids = zip(*candidates[start : start + PRUNED_AT_ONCE], strict=True)
        edits.list_earlier(ids)  # a tree's changes outlive its transcript
        with writing() as batch:
            # A tree may have been used again since the candidates were listed.
            still_old = old.filter(id__in=root_ids).values("id")
            sessions = batch.adopt(Session.objects.filter(id__in=ids, root_id__in=still_old))
            entry_count += remove_transcripts(batch, sessions)
            session_count += len(sessions)
    return session_count, entry_count


def remove_transcripts(batch: Batch, sessions: list[Session]) -> int:
    """Returns how many entries were removed."""
    # Keep the steps that costs are computed from: those of a fork, and those of a session that had steps removed.
    need_steps = [session.id for session in sessions if session.copied_cost or session.cost_of_steps is not None]
    kept = Q(kind=Entry.Kind.TITLE) | Q(kind=Entry.Kind.STEP, session_id__in=need_steps)
    removed, _ = Entry.objects.filter(session__in=sessions).exclude(kept).delete()
    ChildBinding.objects.filter(parent__in=sessions).delete()
    for session in sessions:
        session.pruned = True
        session.removed_until = session.counted_until
        session.needs_transcript = False
        session.recent = []
        batch.save(session)
    return removed
