"""Times are whole milliseconds since 1970."""

import time

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def now() -> int:
    return time.time_ns() // 1_000_000


def stamp() -> int:
    """Microseconds on our own clock. Events are ordered by this, whatever the servers' clocks say."""
    return time.time_ns() // 1000
