"""A grant allows a tree's matching permissions for an hour, each as soon as its whole call is known."""

import json
from hashlib import sha256

from inbox import clock
from inbox.decisions import edits
from inbox.items import Action, Decision, Permission, State
from inbox.lib import addresses, summaries
from inbox.models import Grant, InboxItem, Server, Session
from inbox.refusals import NotFound
from inbox.store.batch import Batch, writing


def create(batch: Batch, item: InboxItem, decision: Decision) -> Grant:
    asker = batch.session(item.session_id)
    assert asker
    grant = Grant(root_id=asker.root_id, created_by=decision.by, expires_at=clock.now() + clock.HOUR)
    if decision.action == Action.ALLOW_CALL:
        grant.description = summaries.line(item.summary, 400)
        grant.fingerprint = item.fingerprint
    else:
        grant.description = f"edits inside {asker.directory}"
        grant.directory = asker.directory
    Grant.objects.filter(expires_at__lt=clock.now()).delete()
    batch.save(grant)
    return grant


def in_force() -> list[Grant]:
    return list(Grant.objects.filter(expires_at__gt=clock.now()))


def revoke(id: int) -> None:
    with writing() as batch:
        grant = Grant.objects.filter(id=id).first()
        if grant is None:
            raise NotFound("There is no such rule.")
        batch.remove(grant)


def consider(batch: Batch, server: Server, session: Session, item: InboxItem) -> None:
    """Gives a permission its fingerprint, once, and allows it if a grant covers it."""
    if not item.is_a(Permission) or not item.ready or item.fingerprint or not item.pending or item.answer_where:
        return
    permission = item.content_as(Permission)
    identity = [server.id, session.directory, permission.identity()]
    item.fingerprint = sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    # Symbolic links can be resolved only on this machine.
    permission.inside = addresses.is_local(server.url) and edits.stay_inside(permission, session.directory)
    item.content = permission
    batch.save(item)
    grant = covering(batch, session, item)
    if grant and not item.claimed:
        decision = Decision(
            action=Action.ALLOW, by=f"{grant.created_by}’s grant", text=grant.description, by_grant=True
        )
        item.parsed_decision = decision
        item.resend_at = 0
        if server.polls:
            item.state = State.ALLOWED
            item.decided_by = decision.by
            item.reason = decision.text
            item.decided_at = clock.now()
            batch.save(item)
        batch.topics.add("outbox")


def covering(batch: Batch, session: Session, item: InboxItem) -> Grant | None:
    if session.stopped_at:
        return None
    return next((grant for grant in batch.grants if covers(grant, session, item)), None)


def covers(grant: Grant, session: Session, item: InboxItem) -> bool:
    if grant.root_id != session.root_id:
        return False
    if grant.directory is not None:
        return item.content_as(Permission).inside and grant.directory == session.directory
    return grant.fingerprint == item.fingerprint
