from typing import Any

from django.dispatch import receiver

from inbox import events
from inbox.control import stop_marks, typed_prompts
from inbox.models import Session
from inbox.projection.signals import prompt_seen
from inbox.store.batch import Batch


@receiver(prompt_seen)
def lift_stop(batch: Batch, session: Session, event: events.Prompted, **kwargs: Any) -> None:
    if typed_prompts.typed_since(batch, session, event, session.stopped_at):
        stop_marks.clear_stop(batch, session)
