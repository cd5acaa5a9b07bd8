"""Winds up what is left of a server that we no longer follow. Its transcripts and decisions stay."""

from django.db.models import Q

from inbox import clock, events, projection
from inbox.accounts import access
from inbox.models import InboxItem, Message, Server, Session, Token
from inbox.models.message import UNSENT
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import Batch
from inbox.talk import asks, reviews

REASON = "its server is no longer followed"


def wind_up(batch: Batch, server: Server) -> None:
    """If the server is followed again, its snapshot brings back the runs and requests that are still live."""
    access.revoke_all(batch, Token.objects.filter(server=server))
    for item in batch.adopt_items(InboxItem.objects.filter(state="pending", server=server)):
        reviews.expire_silently(batch, item, REASON)
    running = batch.adopt(Session.objects.filter(active=True, server=server, run__in=RUNNING))
    for session in running:
        ended = events.StateSeen(session=session.id, state="stopped", detail=REASON)
        projection.apply_one(batch, server, max(clock.stamp(), session.run_stamp), ended)
    # A session that another server also runs now belongs to that server, which the queries below must see.
    batch.flush()
    for root in {batch.root_of(session) for session in running}:
        if not root.active:
            # The tree did not finish and takes no messages, so it gets no notification and no "Your turn".
            root.finished_at = 0
            root.opened_at = max(root.opened_at, root.ended_at)
            batch.save(root)
    asks.expire_undeliverable(batch)
    senders = Session.objects.filter(server=server).values("id")
    undeliverable = Q(session__server=server) | Q(over_limit=True, sender_id__in=senders)
    for message in batch.adopt_messages(Message.objects.filter(undeliverable, state__in=UNSENT)):
        if message.state in UNSENT:
            reviews.fail_delivery(batch, message, REASON)


def with_work_left() -> list[Server]:
    """Agents whose token was revoked, and servers whose last events were stored after we stopped following them."""
    revoked = Token.objects.filter(kind=Token.Kind.API, role=Token.Role.AGENT, revoked_at__gt=0)
    running = Session.objects.filter(active=True, run__in=RUNNING)
    waiting = InboxItem.objects.filter(state="pending")
    tools = Token.objects.filter(kind=Token.Kind.TOOLS, revoked_at=0)
    in_use = Q(id__in=running.values("server")) | Q(id__in=waiting.values("server")) | Q(id__in=tools.values("server"))
    return list(Server.objects.filter(Q(followed=True, id__in=revoked.values("server")) | Q(in_use, followed=False)))
