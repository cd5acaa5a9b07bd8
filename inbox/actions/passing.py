from collections.abc import Iterator
from contextlib import contextmanager

from inbox import sources


@contextmanager
def passing_over() -> Iterator[None]:
    """What the server refuses is tried again on the outbox's next pass, and must not hold up other sessions."""
    try:
        yield
    except sources.SourceError as error:
        if not error.isolated:
            raise
