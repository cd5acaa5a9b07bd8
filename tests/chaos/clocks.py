"""Sets Sessionsite's clock against OpenCode's."""

import sys


def with_clock_ahead(seconds):
    """The command, for a `Site`. With a negative number its clock is behind."""
    code = f"""
import time
true_time_ns = time.time_ns
time.time_ns = lambda: true_time_ns() + {seconds} * 10**9
time.time = lambda: time.time_ns() / 10**9
import sessionsite.__main__
"""
    return [sys.executable, "-c", code]
