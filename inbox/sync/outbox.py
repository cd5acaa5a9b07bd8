"""The only way into a session. Pending work is a row, so a crash loses none of it."""

from contextlib import suppress

from inbox import clock, sources
from inbox.control import holds, interrupts, tool_blocks
from inbox.control.backoff import Backoff
from inbox.decisions import replies
from inbox.models import InboxItem, Message, Server, Session
from inbox.models.message import UNSENT
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import writing
from inbox.sync import lone_permissions
from inbox.talk import framing, results, reviews, spawn

# Long enough for the start of a run to have reached us.
STRANDED_AFTER = 2 * clock.SECOND


def flush(server: Server, backoff: Backoff | None = None) -> bool:
    """One pass; says whether another is due soon. Stops go first, so that none lands on a person's later prompt."""
    backoff = backoff or Backoff()
    stopping = interrupts.send_due(server)
    without_tools = tool_blocks.unblock_due(server, backoff)
    claimed = InboxItem.objects.filter(state="pending", server=server).exclude(decision={})
    claims, now = list(claimed.select_related("session", "server")), clock.now()
    for item in claims:
        if item.resend_at < now and not backoff.is_paused(item.id):
            with backoff.attempt(item.id):
                replies.resume(item)
    for item in lone_permissions.in_doubt(server):
        if not backoff.is_paused(item.id):
            with backoff.attempt(item.id):
                lone_permissions.expire_unless_listed(server, item)
    results.relay_results(server)
    # Paused by session and for the whole pass, so that a message never overtakes an earlier one.
    paused = backoff.paused() | without_tools
    for message in hold_or_release(server):
        if message.session_id not in paused:
            paused.add(message.session_id)
            with backoff.attempt(message.session_id):
                deliver(server, message)
                paused.remove(message.session_id)
    # The worker that holds a claim may have died.
    return (
        wake_stranded(server, backoff)
        or stopping
        or bool(without_tools)
        or any(item.resend_at >= now for item in claims)
    )


def hold_or_release(server: Server) -> list[Message]:
    """Holds what cannot go now, and releases what can. Returns the latter, oldest first."""
    unsent = Message.objects.filter(state__in=UNSENT, session__server=server).select_related("session")
    messages = list(unsent.order_by("created_at", "id"))
    if any(
        (m.state, m.reason) != holds.state_and_reason(m, m.session) or m.state == Message.State.QUEUED for m in messages
    ):
        with writing() as batch:
            messages = batch.adopt_messages(unsent.order_by("created_at", "id"))
            for message in messages:
                target, before = message.session, (message.state, message.reason, message.owes_result)
                state, reason = holds.state_and_reason(message, target)
                # One that stays queued keeps the reason why its last try failed.
                if state == "held" or message.state == Message.State.HELD:
                    message.state, message.reason = state, reason
                # Noted before it is sent, since the run may be over by the time that we hear back.
                message.owes_result |= message.state == Message.State.QUEUED and starts_child(message, target)
                if before != (message.state, message.reason, message.owes_result):
                    batch.save(message)
                    reviews.show_hold(batch, message)
    return [message for message in messages if message.state == Message.State.QUEUED]


def starts_child(message: Message, target: Session) -> bool:
    """A person's chat with one of OpenCode's own subagents is no news to its parent."""
    ours = target.spawned or not message.from_person
    return (
        bool(target.parent_id) and ours and message.wake and not target.running and message.kind != Message.Kind.SPAWN
    )


def deliver(server: Server, message: Message) -> None:
    # It may have been withdrawn while those before it were sent.
    if not Message.objects.filter(id=message.id, state=Message.State.QUEUED).exists():
        return
    try:
        if message.kind == Message.Kind.SPAWN:
            spawn.create_child(server, message)
            return
        text = framing.body(message)
        server.require(sources.Messages).deliver(
            message.session.ref, message.id, text, from_person=message.from_person, wake=message.wake
        )
    except sources.Rejected as error:
        give_up(message, error)
        return
    except sources.SourceError as error:
        show_failure(message, error)
        raise
    with writing() as batch:
        if (own := batch.message(message.id)) and (own.state in UNSENT or too_late(own)):
            own.state, own.reason, own.delivered_at = Message.State.DELIVERED, "", clock.now()
            batch.save(own)


def give_up(message: Message, error: sources.Rejected) -> None:
    with writing() as batch:
        if (own := batch.message(message.id)) and own.state in UNSENT:
            reviews.fail_delivery(batch, own, str(error))


def show_failure(message: Message, error: sources.SourceError) -> None:
    reason = f"it will be sent again. {error}"
    if message.reason != reason:
        with writing() as batch:
            if (own := batch.message(message.id)) and own.state == Message.State.QUEUED:
                own.reason = reason
                batch.save(own)


def too_late(message: Message) -> bool:
    """It was taken back while on its way, so the session has it all the same."""
    return (
        message.state in (Message.State.CANCELLED, Message.State.DECLINED)
        and not message.delivered_at
        and not message.session.deleted
    )


def wake_stranded(server: Server, backoff: Backoff) -> bool:
    """A run can end without reading what it was sent. Each message wakes it once. Says whether any may yet need to."""
    unread = Message.objects.filter(
        state=Message.State.DELIVERED, wake=True, wake_attempted=False, session__server=server
    )
    unread = unread.filter(session__stopped_at=0, session__needs_transcript=False).exclude(session__run__in=RUNNING)
    latest = {message.session_id: message for message in unread.select_related("session").order_by("created_at")}
    settled = clock.now() - STRANDED_AFTER
    for message in latest.values():
        delivery_settled = message.wake_requested or message.delivered_at < settled
        stranded = delivery_settled and message.session.run_stamp // 1000 < settled
        if stranded and not backoff.is_paused(message.id):
            with backoff.attempt(message.id):
                wake(server, message)
    return bool(latest)


def wake(server: Server, message: Message) -> None:
    with suppress(sources.Rejected):
        server.require(sources.Messages).wake(
            message.session.ref, message.id, framing.body(message), from_person=message.from_person
        )
    with writing() as batch:
        for own in batch.messages(message.session_id):
            own.wake_attempted = own.state == Message.State.DELIVERED
            own.wake_requested = False
            batch.save(own)
