"""Sends a server its pending stops, decisions and messages. Each is a stored row, so a crash loses none.

Most passes find nothing. So related rows are prefetched, since a join to the wide session table is slow to build.
"""

from contextlib import suppress

from inbox import clock, sources
from inbox.control import holds, interrupts, tool_blocks
from inbox.control.backoff import Backoff
from inbox.decisions import replies
from inbox.models import InboxItem, Message, Server, Session
from inbox.models.message import UNSENT
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import writing
from inbox.sync import lone_permissions, switches
from inbox.talk import framing, results, reviews, spawn

# Long enough for the start of a run to have reached us.
STRANDED_AFTER = 2 * clock.SECOND


def flush(server: Server, backoff: Backoff | None = None) -> bool:
    """One pass. Returns whether another is due soon. Stops go first, so that none lands on a person's later prompt."""
    backoff = backoff or Backoff()
    stopping = interrupts.send_due(server)
    without_tools = tool_blocks.unblock_due(server, backoff)
    switching_back = switches.undo_due(server, backoff)
    claimed = InboxItem.objects.filter(state="pending", server=server).exclude(decision={})
    claims = list(claimed.prefetch_related("session", "server"))
    now = clock.now()
    for item in claims:
        if item.resend_at < now and not backoff.is_paused(item.id):
            with backoff.attempt(item.id):
                replies.resume(item)
    for item in lone_permissions.in_doubt(server):
        if not backoff.is_paused(item.id):
            with backoff.attempt(item.id):
                lone_permissions.expire_unless_listed(server, item)
    results.relay_results(server)
    # After a failure, skip that session for the rest of the pass, so that no message overtakes an earlier one.
    paused = backoff.paused() | without_tools | switching_back
    for message in hold_or_release(server):
        if message.session_id not in paused:
            paused.add(message.session_id)
            with backoff.attempt(message.session_id):
                deliver(server, message)
                paused.remove(message.session_id)
    # A decision that another worker is sending needs another look too, since that worker may die.
    return (
        wake_stranded(server, backoff)
        or stopping
        or bool(without_tools)
        or any(item.resend_at >= now for item in claims)
    )


def hold_or_release(server: Server) -> list[Message]:
    """Holds the messages that cannot go now, and queues those that can. Returns the queued ones, oldest first."""
    unsent = Message.objects.filter(state__in=UNSENT, session__server=server).prefetch_related("session")
    messages = list(unsent.order_by("created_at", "id"))
    if any(
        (m.state, m.reason) != holds.state_and_reason(m, m.session) or m.state == Message.State.QUEUED for m in messages
    ):
        with writing() as batch:
            messages = batch.adopt_messages(unsent.order_by("created_at", "id"))
            for message in messages:
                target = message.session
                before = (message.state, message.reason, message.owes_result)
                state, reason = holds.state_and_reason(message, target)
                # Change the reason only when holding or releasing, so that a queued message keeps its last delivery
                # error.
                if Message.State.HELD in (state, message.state):
                    message.state, message.reason = state, reason
                # Noted before it is sent, since the run may be over before the server answers.
                message.owes_result |= message.state == Message.State.QUEUED and starts_child(message, target)
                if before != (message.state, message.reason, message.owes_result):
                    batch.save(message)
                    reviews.show_hold(batch, message)
    return [message for message in messages if message.state == Message.State.QUEUED]


def starts_child(message: Message, target: Session) -> bool:
    """Whether the parent will be owed this run's result. It is not when a person writes to a source's own subagent."""
    ours = target.spawned or not message.from_person
    return (
        bool(target.parent_id) and ours and message.wake and not target.running and message.kind != Message.Kind.SPAWN
    )


def deliver(server: Server, message: Message) -> None:
    # The message may have been withdrawn while earlier ones were being sent.
    if not Message.objects.filter(id=message.id, state=Message.State.QUEUED).exists():
        return
    try:
        if message.kind == Message.Kind.SPAWN:
            spawn.create_child(server, message)
            return
        text = framing.body(message)
        target = message.session.ref
        if message.agent or message.model:
            if server.supports(sources.Switching):
                switches.remember_previous(message.id)
            server.require(sources.Steering).deliver_with(target, message.id, text, message.agent, message.model)
        else:
            server.require(sources.Messages).deliver(
                target, message.id, text, from_person=message.from_person, wake=message.wake
            )
    except sources.Rejected as error:
        give_up(message, error)
        return
    except sources.SourceError as error:
        show_failure(message, error)
        raise
    with writing() as batch:
        if (stored := batch.message(message.id)) and (stored.state in UNSENT or withdrawn_too_late(stored)):
            stored.state = Message.State.DELIVERED
            stored.reason = ""
            stored.delivered_at = clock.now()
            batch.save(stored)


def give_up(message: Message, error: sources.Rejected) -> None:
    with writing() as batch:
        if (stored := batch.message(message.id)) and stored.state in UNSENT:
            reviews.fail_delivery(batch, stored, str(error))


def show_failure(message: Message, error: sources.SourceError) -> None:
    reason = f"it will be sent again. {error}"
    if message.reason != reason:
        with writing() as batch:
            if (stored := batch.message(message.id)) and stored.state == Message.State.QUEUED:
                stored.reason = reason
                batch.save(stored)


def withdrawn_too_late(message: Message) -> bool:
    """The message was withdrawn while it was being sent, so the session has it all the same."""
    return (
        message.state in (Message.State.CANCELLED, Message.State.DECLINED)
        and not message.delivered_at
        and not message.session.deleted
    )


def wake_stranded(server: Server, backoff: Backoff) -> bool:
    """Wakes each session whose run ended with a message unread, once for each message.

    Returns whether any session may still need waking.
    """
    unread = Message.objects.filter(
        state=Message.State.DELIVERED, wake=True, wake_attempted=False, session__server=server
    )
    unread = unread.filter(session__stopped_at=0, session__needs_transcript=False).exclude(session__run__in=RUNNING)
    latest = {message.session_id: message for message in unread.prefetch_related("session").order_by("created_at")}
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
        for stored in batch.messages(message.session_id):
            stored.wake_attempted = stored.state == Message.State.DELIVERED
            stored.wake_requested = False
            batch.save(stored)
