"""Probing the database, and pruning it."""

import shutil

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from inbox import clock
from inbox.models import ChildBinding, Entry, InboxItem, Message, Session, Site
from inbox.models.message import OPEN
from inbox.store import health
from inbox.store.batch import writing

LEAST_FREE_BYTES = 2**20
PRUNED_AT_ONCE = 20


def probe() -> None:
    """Finds a locked database or a full disk before a person's click does."""
    if shutil.disk_usage(settings.DATA).free < LEAST_FREE_BYTES and not settings.TEAM:
        health.fail("disk", health.DISK_FULL)
    else:
        health.clear("disk")
    if "database" in health.problems:
        with writing():
            return
    with transaction.atomic():
        list(Site.objects.select_for_update().values_list("id"))


def prune(days: int) -> tuple[int, int]:
    """Removes the transcripts of trees that have been still for this long. Returns how many sessions and entries."""
    held = Q(id__in=InboxItem.objects.filter(state="pending").values("session__root_id"))
    held |= Q(id__in=Message.objects.filter(Q(state__in=OPEN) | Q(owes_result=True)).values("session__root_id"))
    old = Session.objects.filter(
        parent_id="", active=False, tree_updated_at__lt=clock.now() - days * clock.DAY
    ).exclude(held)
    candidates = list(Session.objects.filter(root_id__in=old.values("id"), pruned=False).values_list("id", "root_id"))
    sessions = entries = 0
    # A few at a time, so that a running site is never kept waiting.
    for start in range(0, len(candidates), PRUNED_AT_ONCE):
        ids, roots = zip(*candidates[start : start + PRUNED_AT_ONCE], strict=True)
        with writing() as batch:
            still = batch.adopt(Session.objects.filter(id__in=ids, root_id__in=old.filter(id__in=roots).values("id")))
            # A fork's steps say how much of its cost it only copied, and undone steps what the source no longer counts.
            kept = Q(kind=Entry.Kind.TITLE) | Q(
                kind=Entry.Kind.STEP,
                session_id__in=[s.id for s in still if s.copied_cost or s.cost_of_steps is not None],
            )
            entries += Entry.objects.filter(session__in=still).exclude(kept).delete()[0]
            ChildBinding.objects.filter(parent__in=still).delete()
            for session in still:
                session.pruned, session.needs_transcript, session.recent = True, False, []
                batch.save(session)
            sessions += len(still)
    return sessions, entries
