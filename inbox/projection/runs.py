"""Whether a session runs, and when its run started and ended."""

from inbox import clock, events
from inbox.models import Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.projection import entries, requests, sharing, signals
from inbox.store.batch import Batch

DETAIL_LENGTH = 2000
# A sign of progress is stored at most this often.
PROGRESS_INTERVAL = clock.SECOND // 2


def is_outdated(stamp: int, newest: int) -> bool:
    # A stored stamp from the future means that our clock was set back, and must not make us ignore the server.
    return stamp < newest <= clock.stamp()


def apply_state(batch: Batch, server: Server, stamp: int, session: Session, event: events.StateSeen) -> None:
    running = event.state in RUNNING
    sharing.record_other_run(batch, server, stamp, session, running)
    if is_outdated(stamp, session.run_stamp) or sharing.runs_elsewhere(batch, server, stamp, session, running):
        return
    at = event.at or clock.now()
    # A snapshot says that a run failed, but not why, so its repeat of a state must not erase the reason.
    if event.detail or event.state != session.run or (event.at or 0) > session.ended_at + clock.SECOND:
        session.detail = event.detail[:DETAIL_LENGTH]
    stopped_during_outage = event.state == "stopped" and session.running and session.unreachable_since
    if stopped_during_outage and batch.server(server.id).problem:
        # A server that crashed has not recorded when the run ended.
        at = max(at, session.unreachable_since)
        session.detail = "it ended while its server was out of reach"
    if running and not session.running:
        session.started_at = at
        session.interrupted_at = 0
        session.progress_at = clock.now()
    elif not running and session.running:
        session.ended_at = at
        # Keep "last opened" before the run's end. The two come from different clocks, so an earlier visit could seem
        # later.
        session.opened_at = min(session.opened_at, at - 1)
    elif not running and event.at and event.at > session.ended_at:
        session.ended_at = at
    if running != session.running:
        session.updated_at = max(session.updated_at, at)
        batch.topics.add("outbox")
        for message in batch.messages(session.id):
            batch.redraw(message)  # a message is shown as unread while its session is idle
    if session.run == Session.Run.RETRYING:
        session.progress_at = clock.now()
    if session.unreachable_since:
        entries.record_outage(batch, session)
    session.run = event.state
    session.run_stamp = stamp
    session.unreachable_since = 0
    session.retry_at = event.retry_at or 0
    batch.save(session)
    if not running:
        entries.interrupt_open(batch, session)
        signals.run_ended.send(None, batch=batch, session=session)
        requests.expire_with_run(batch, server, stamp, session)


def apply_progress(batch: Batch, server: Server, stamp: int, session: Session, event: events.Progressed) -> None:
    if session.running and clock.now() - session.progress_at >= PROGRESS_INTERVAL:
        session.progress_at = clock.now()
        batch.save(session)


def apply_obstacle(batch: Batch, server: Server, stamp: int, session: Session, event: events.ObstacleSeen) -> None:
    if not is_outdated(stamp, session.obstacle_stamp or 0):
        session.obstacle = event.reason
        session.obstacle_stamp = stamp
        batch.save(session)
