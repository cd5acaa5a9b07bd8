"""Waiting on a condition, so that no test sleeps."""

import inspect
import time


def until(condition, timeout=20, *, message="", interval=0.02):
    """Call `condition` until it gives something truthy, and return that.

    An assertion, or a look-up of something that is not there yet, counts as "not yet".
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        value = error = None
        try:
            value = condition()
        except (AssertionError, LookupError) as caught:
            error = caught
        if value:
            return value
        if time.monotonic() > deadline:
            outcome = f"raised {error!r}" if error else f"gave {value!r}"
            raise TimeoutError(f"Waited {timeout} s for: {message or _source(condition)}\nIt last {outcome}") from error
        time.sleep(interval)
        # Most conditions are HTTP calls, which take processor time from the server that they wait on.
        interval = max(interval, min(interval * 1.5, 0.25))


def _source(condition):
    try:
        return inspect.getsource(condition).strip()
    except (OSError, TypeError):
        return repr(condition)
