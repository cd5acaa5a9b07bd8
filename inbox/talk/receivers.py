from typing import Any

from django.dispatch import receiver

from inbox.accounts.signals import token_revoked
from inbox.control.signals import sessions_stopped, withdrawing_message
from inbox.items import Decision
from inbox.models import Message, Session, Token
from inbox.projection.signals import deleting_sessions
from inbox.store.batch import Batch
from inbox.talk import review_decisions, reviews, tool_access


@receiver(sessions_stopped)
def end_reviews(batch: Batch, sessions: list[Session], by: str, **kwargs: Any) -> None:
    reviews.end_for_stop(batch, sessions, by)


@receiver(deleting_sessions)
def abandon_items_and_messages(batch: Batch, sessions: list[Session], **kwargs: Any) -> None:
    reviews.abandon(batch, sessions, "its session was deleted")


@receiver(token_revoked)
def switch_tools_off(token: Token, **kwargs: Any) -> None:
    # Revoking a tools token turns the tools off. Otherwise its server would simply be given a new token.
    if token.kind == Token.Kind.TOOLS:
        tool_access.switch(False)


@receiver(withdrawing_message)
def refuse_review(batch: Batch, message: Message, by: str, **kwargs: Any) -> None:
    item = batch.item(message.item_id) if message.item_id else None
    if item and item.pending and item.review and item.review.message_id == message.id:
        review_decisions.decide(batch, item, Decision(action=item.decline_action, by=by))
