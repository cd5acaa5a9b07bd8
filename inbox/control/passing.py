from collections.abc import Iterator
from contextlib import contextmanager

from inbox import sources


@contextmanager
def ignoring_one_failure() -> Iterator[None]:
    """A call that fails must not hold up other sessions, unless no call can get through. The caller tries again."""
    try:
        yield
    except sources.Unreachable:
        raise
    except sources.SourceError:
        pass
