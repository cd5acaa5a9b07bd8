"""The only way into a session. Pending work is a row, so a crash loses none of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from inbox import clock, sources
from inbox.actions import decide
from inbox.batch import writing
from inbox.models import InboxItem, Message, Server, Session
from inbox.models.session import RUNNING


def flush(server: Server, interrupted: dict[tuple[str, int], int]) -> None:
    """One pass. Stops go first and from the same thread, so that none can land on a person's later prompt."""
    interrupt_marked(server, interrupted)
    claims = InboxItem.objects.filter(state="pending", server=server, resend_at__lt=clock.now()).exclude(decision={})
    for item in claims.select_related("session", "server"):
        with passing_over():
            decide.resume(item)
    queued = Message.objects.filter(state="queued", session__server=server).select_related("session")
    for message in queued.order_by("created_at", "id"):
        deliver(server, message)


@contextmanager
def passing_over() -> Iterator[None]:
    """What the server refuses is tried again on the next pass, and must not hold up other sessions."""
    try:
        yield
    except sources.SourceError as error:
        if not error.isolated:
            raise


def interrupt_marked(server: Server, interrupted: dict[tuple[str, int], int]) -> None:
    """`interrupted` holds when each run was last told, since its end takes a moment to reach us."""
    for run in [run for run, at in interrupted.items() if at < clock.now() - clock.SECOND]:
        del interrupted[run]
    marked = Session.objects.filter(active=True, server=server, stopped_at__gt=0, run__in=RUNNING)
    for session in marked.order_by("path"):
        run = session.id, session.started_at
        if run not in interrupted and marked.filter(id=session.id).exists():
            interrupted[run] = clock.now()
            with passing_over():
                server.source.interrupt(session.ref)


def deliver(server: Server, message: Message) -> None:
    state, reason = "delivered", ""
    try:
        server.source.deliver(message.session.ref, message.id, message.text, from_person=True, wake=True)
    except (sources.Gone, sources.Rejected) as error:
        if not error.isolated:
            raise
        state, reason = "failed", str(error)
    with writing() as batch:
        for own in batch.messages(message.session_id):
            if own.id == message.id and own.state == "queued":
                own.state, own.reason, own.delivered_at = state, reason, clock.now()
                batch.save(own)
