"""Standing decisions answer a request as soon as its whole call is known."""

import json
from hashlib import sha256

from inbox import clock
from inbox.decisions import edits
from inbox.lib import addresses, summaries
from inbox.models import Grant, InboxItem, Server, Session
from inbox.permissions import Permission
from inbox.store.batch import Batch

# The decisions that make a grant.
ACTIONS = ("allow_call", "allow_edits")


def create(batch: Batch, item: InboxItem) -> Grant:
    asker = batch.session(item.session_id)
    assert asker
    grant = Grant(root_id=asker.root_id, created_by=item.decision["by"], expires_at=clock.now() + clock.HOUR)
    if item.decision["action"] == "allow_call":
        grant.description, grant.fingerprint = summaries.line(item.summary, 400), item.fingerprint
    else:
        grant.description, grant.directory = f"edits inside {asker.directory}", asker.directory
    Grant.objects.filter(expires_at__lt=clock.now()).delete()
    batch.save(grant)
    return grant


def consider(batch: Batch, server: Server, session: Session, item: InboxItem) -> None:
    if item.kind != "permission" or not item.ready or item.fingerprint or not item.pending:
        return
    permission = Permission.model_validate(item.detail)
    identity = [server.id, session.directory, permission.identity()]
    item.fingerprint = sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    # Links can be followed only on this machine.
    item.detail["inside"] = addresses.is_local(server.url) and edits.stay_inside(permission, session.directory)
    batch.save(item)
    grant = covering(batch, session, item)
    if grant and not item.decision:
        by, why = f"{grant.created_by}’s grant", grant.description
        item.decision, item.resend_at = {"action": "allow", "by": by, "text": why, "with": "grant"}, 0
        if server.is_agent:
            item.state, item.decided_by, item.reason, item.decided_at = "allowed", by, why, clock.now()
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
        return item.detail["inside"] and grant.directory == session.directory
    return grant.fingerprint == item.fingerprint
