"""Undoes the switch of agent and model that went with a message, if that message is withdrawn or fails."""

from contextlib import suppress

from inbox import sources
from inbox.control.backoff import Backoff
from inbox.models import Message, Server, Session
from inbox.store.batch import writing

UNREAD_FOR_GOOD = (Message.State.CANCELLED, Message.State.FAILED)


def remember_previous(message_id: str) -> None:
    """Called before each attempt to deliver, since even one that fails may have made the switch."""
    with writing() as batch:
        message = batch.message(message_id)
        if message and not message.has_switched and (session := batch.session(message.session_id)):
            message.has_switched = True
            message.previous_agent = session.agent if message.agent else ""
            message.previous_model = session.model if message.model else ""
            batch.save(message)


def undo_due(server: Server, backoff: Backoff) -> set[str]:
    """Returns the ids of the sessions that have yet to switch back."""
    due = Message.objects.filter(has_switched=True, state__in=UNREAD_FOR_GOOD, session__server=server)
    left: set[str] = set()
    for id, session_id in list(due.order_by("created_at", "id").values_list("id", "session_id")):
        if session_id in left:
            continue
        left.add(session_id)
        if not backoff.is_paused(id):
            with backoff.attempt(id):
                undo(server, id)
                left.remove(session_id)
    return left


def undo(server: Server, message_id: str) -> None:
    with writing() as batch:
        message = batch.message(message_id)
        assert message
        later = Message.objects.filter(has_switched=True, session_id=message.session_id)
        later = later.filter(created_at__gte=message.created_at).exclude(id=message.id).order_by("created_at", "id")
        for successor in batch.adopt_messages(later):
            hand_over(message, successor)
            batch.save(successor)
        batch.save(message)
    session = Session.objects.get(id=message.session_id)
    # A session that has a third choice by now was switched in the agent's own app, and keeps that.
    agent = message.previous_agent if session.agent in (message.agent, message.previous_agent) else ""
    model = message.previous_model if session.model in (message.model, message.previous_model) else ""
    if agent or model:
        with suppress(sources.Rejected):
            server.require(sources.Switching).switch(session.ref, agent, model)
    with writing() as batch:
        if stored := batch.message(message_id):
            stored.has_switched = False
            batch.save(stored)


def hand_over(message: Message, successor: Message) -> None:
    """A later message's choice stands. If that one is withdrawn too, the session goes back to what it had first."""
    if successor.agent and message.previous_agent:
        successor.previous_agent = message.previous_agent
        message.previous_agent = ""
    if successor.model and message.previous_model:
        successor.previous_model = message.previous_model
        message.previous_model = ""
