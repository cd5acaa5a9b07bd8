"""Notices an agent that repeats the same failing call."""

import json
from hashlib import sha256

from inbox import limits
from inbox.items import Action
from inbox.items.alert import Subject
from inbox.models import Entry, Session
from inbox.safeguards import alerts, invented_ids
from inbox.store.batch import Batch


def call_ended(batch: Batch, session: Session, call: Entry, exit_code: int) -> None:
    # A call that fails for a made-up session id has an alert of its own.
    passed_invented_id = invented_ids.count(batch, session, call)
    failed = call.status == Entry.Status.FAILED or exit_code != 0
    if passed_invented_id or not failed:
        reset_failures(batch, session, "it has moved on")
        return
    digest = sha256(json.dumps([call.name, call.input], sort_keys=True).encode()).hexdigest()[:16]
    if digest != session.failing:
        reset_failures(batch, session, "it has moved on")
    session.failing = digest
    session.failures += 1
    if session.failures == limits.FAILURES:
        summary = f"The same call has failed {limits.FAILURES} times in a row: {call.name} {call.summary}"
        alerts.raise_alert(batch, session, Subject.REPEATED_FAILURE, summary, (Action.STOP,))


def reset_failures(batch: Batch, session: Session, reason: str) -> None:
    if session.failures >= limits.FAILURES:
        alerts.clear(batch, session, Subject.REPEATED_FAILURE, reason)
    session.failing = ""
    session.failures = 0
