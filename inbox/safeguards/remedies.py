"""What a person's decision on an alert does."""

from inbox.control.stop_marks import mark_stopped
from inbox.items import Action, Alert, Decision, State
from inbox.items.alert import Subject
from inbox.lib.summaries import money
from inbox.models import InboxItem
from inbox.projection import requests
from inbox.refusals import Conflict
from inbox.safeguards import budgets, invented_ids, message_limit
from inbox.store.batch import Batch
from inbox.store.lookups import existing_session


def decide(batch: Batch, item: InboxItem, decision: Decision) -> None:
    session = existing_session(batch, item.session_id)

    def dismiss(reason: str = "") -> None:
        requests.settle(batch, item, State.DISMISSED, decision.by, reason)

    match decision.action:
        case Action.RAISE:
            amount = budgets.raise_and_resume(batch, session, decision.text, decision.by)
            dismiss(f"the budget was raised to {money(amount)}")
        case Action.RESUME:
            budgets.resume(batch, session, decision.by)
            dismiss("it was resumed")
        case Action.STOP | Action.TELL if session.obstacle:
            raise Conflict(f"Nothing was done. {session.obstacle}")
        case Action.STOP:
            dismiss("it was stopped")
            mark_stopped(batch, session, decision.by)
        case Action.TELL:
            dismiss("it was told the way out")
            invented_ids.send_advice(batch, session, wake=True)
        case _:
            dismiss()
    if item.content_as(Alert).about == Subject.MESSAGE_LIMIT:
        message_limit.reset(batch, session)
