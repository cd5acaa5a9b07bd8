"""Applies an HTTP agent's events. Its clock may be hours off, so its times are only compared with each other.

The agent's times order its events, so that an old batch sent again undoes nothing, and its transcript shows them.
Everything else that depends on time uses the time at which we received the event.
"""

from inbox import clock, events, projection
from inbox.models import Server, Session
from inbox.projection import presence, sessions
from inbox.store.batch import Batch


def apply(batch: Batch, server: Server, event: events.Reported) -> None:
    session = sessions.find(batch, server, event.session)
    if isinstance(event, events.SessionSeen):
        apply_session(batch, server, session, event)
    elif isinstance(event, events.StateSeen):
        apply_state(batch, server, session, event)
    else:
        stamp = stamp_for(getattr(event, "at", None), session.state_reported_at, session.run_stamp)
        if isinstance(event, events.RequestSeen):
            # The request's card and notification count the wait from this.
            event = event.model_copy(update={"at": clock.now()})
        projection.apply_one(batch, server, stamp, event)
    # History, pruning and the order of trees compare this with our clock.
    session.updated_at = min(session.updated_at, clock.now())


def stamp_for(at: int | None, latest_at: int, latest_stamp: int) -> int:
    """A stamp of ours that lies before, at or after `latest_stamp`, as the agent's `at` does to its `latest_at`."""
    if at and at < latest_at:
        return latest_stamp - 1
    if at and at == latest_at:
        return latest_stamp
    return max(clock.stamp(), latest_stamp + 1)


def advance_latest(at: int | None, latest_at: int) -> int:
    """An event with no time counts as the newest, so that a repeat of the last timed event is then outdated."""
    if at:
        return max(at, latest_at)
    return latest_at + 1 if latest_at else 0


def apply_session(batch: Batch, server: Server, session: Session, event: events.SessionSeen) -> None:
    stamp = stamp_for(event.updated_at, session.title_reported_at, session.title_stamp)
    if event.title or event.archived is not None:
        session.title_reported_at = advance_latest(event.updated_at, session.title_reported_at)
    projection.apply_one(batch, server, stamp, event)


def apply_state(batch: Batch, server: Server, session: Session, event: events.StateSeen) -> None:
    if event.at and event.at < session.state_reported_at:
        return
    stamp = stamp_for(event.at, session.state_reported_at, session.run_stamp)
    was_running = session.running
    ended_before = session.ended_at
    session.state_reported_at = advance_latest(event.at, session.state_reported_at)
    session.end_unconfirmed = False
    projection.apply_one(batch, server, stamp, event)
    if session.running:
        return
    if was_running or session.ended_at != ended_before:
        # No person has seen this end yet, so the session shows as their turn, whatever time the agent gave.
        session.opened_at = min(session.opened_at, session.ended_at - 1)
    if was_running and session.active:
        # The session ran before this batch, so its end is new, and not part of an imported history.
        session.updated_at = clock.now()
    if session.stopped_at or session.run == Session.Run.STOPPED:
        presence.expire_requests(batch, session)
