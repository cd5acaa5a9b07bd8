"""Look-ups in a batch that refuse when the row is missing."""

from inbox.models import Session
from inbox.refusals import NotFound
from inbox.store.batch import Batch


def existing_session(batch: Batch, id: str) -> Session:
    session = batch.session(id)
    if session is None or session.deleted:
        raise NotFound("There is no such session.")
    return session
