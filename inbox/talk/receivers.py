from typing import Any

from django.dispatch import receiver

from inbox.control.signals import sessions_stopped
from inbox.models import Session
from inbox.projection.signals import deleting_sessions
from inbox.store.batch import Batch
from inbox.talk import reviews


@receiver(sessions_stopped)
def end_reviews(batch: Batch, sessions: list[Session], by: str, **kwargs: Any) -> None:
    reviews.end_for_stop(batch, sessions, by)


@receiver(deleting_sessions)
def abandon_items_and_messages(batch: Batch, sessions: list[Session], **kwargs: Any) -> None:
    reviews.abandon(batch, sessions, "its session was deleted")
