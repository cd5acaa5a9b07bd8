from typing import Any

from django.dispatch import receiver

from inbox import events
from inbox.control import typed_prompts
from inbox.control.signals import person_stepped_in, stop_lifted
from inbox.items.alert import Subject
from inbox.models import Entry, Session
from inbox.projection.signals import call_ended, events_applied, prompt_seen, run_ended
from inbox.safeguards import alerts, budget_stops, loops, message_limit
from inbox.store.batch import Batch


@receiver(events_applied)
def enforce_budgets(batch: Batch, **kwargs: Any) -> None:
    budget_stops.enforce(batch)


@receiver(stop_lifted)
def clear_budget_alert(batch: Batch, session: Session, **kwargs: Any) -> None:
    alerts.clear(batch, session, Subject.BUDGET, "a person wrote to the tree")


@receiver(call_ended)
def count_failures(batch: Batch, session: Session, call: Entry, exit_code: int, **kwargs: Any) -> None:
    loops.call_ended(batch, session, call, exit_code)


@receiver(run_ended)
def reset_failures(batch: Batch, session: Session, **kwargs: Any) -> None:
    loops.reset_failures(batch, session, "its run has ended")


@receiver(prompt_seen)
def reset_message_count_on_prompt(batch: Batch, session: Session, event: events.Prompted, **kwargs: Any) -> None:
    root = batch.root_of(session)
    if typed_prompts.typed_since(batch, session, event, root.agent_messages_since):
        message_limit.reset(batch, root)


@receiver(person_stepped_in)
def reset_message_count(batch: Batch, session: Session, **kwargs: Any) -> None:
    root = batch.root_of(session)
    if root.agent_messages:
        message_limit.reset(batch, root)
