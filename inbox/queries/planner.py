"""Steers SQLite away from the index on a session's project, where another index is much narrower.

SQLite has no statistics here, and we do not run `ANALYZE`. It would record only averages, so an index of a few active
sessions, or a server that holds them all, would be misjudged. With 100,000 sessions it made searches ten times slower.
`tests/test_query_work.py` notices when a query starts from the wrong index.
"""

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Exact


def in_project_without_index(project: str) -> Q:
    """The same as `Q(project=project)`, but no index matches the cast. One project may hold most of the sessions."""
    return Q(Exact(Cast("project", TextField()), project))
