"""Permissions that no call waits for. When a run ends, some servers keep them or drop them without an event."""

from django.db.models import F

from inbox import clock, sources
from inbox.models import InboxItem, Server
from inbox.models.session_bases.run import RUNNING
from inbox.projection import requests
from inbox.store.batch import writing


def in_doubt(server: Server) -> list[InboxItem]:
    """The permissions whose session's run has ended since the server last listed them."""
    if server.source.permissions_end_with_run or not server.supports(sources.Snapshots):
        return []
    items = InboxItem.objects.filter(state="pending", server=server, kind="permission", call="", decision={})
    items = items.filter(stamp__lt=F("session__run_stamp")).exclude(session__run__in=RUNNING)
    return list(items.prefetch_related("session"))


def expire_unless_listed(server: Server, item: InboxItem) -> None:
    stamp = clock.stamp()
    listed = server.require(sources.Snapshots).is_pending(item.session.ref, item.id)
    with writing() as batch:
        own = batch.item(item.id)
        if not own or not own.pending or own.claimed:
            return
        if listed:
            own.stamp = max(stamp, item.session.run_stamp)
            batch.save(own)
        else:
            requests.expire(batch, own, stamp, "its run has ended")
