from typing import Any

from django.dispatch import receiver

from inbox.decisions import grants
from inbox.models import InboxItem, Server, Session
from inbox.projection.signals import decision_accepted, request_updated
from inbox.store.batch import Batch


@receiver(request_updated)
def apply_grants(batch: Batch, server: Server, session: Session, item: InboxItem, **kwargs: Any) -> None:
    grants.consider(batch, server, session, item)


@receiver(decision_accepted)
def create_grant(batch: Batch, item: InboxItem, **kwargs: Any) -> None:
    decision = item.parsed_decision
    if decision and decision.action.creates_grant and decision.grant_id is None:
        grant = grants.create(batch, item, decision)
        item.parsed_decision = decision.model_copy(update={"grant_id": grant.id})
