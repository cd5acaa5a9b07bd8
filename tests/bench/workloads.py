"""What the agents do, as lists of steps.

Probes look for «markers». JSON escapes « and », so the script in a prompt never matches one.
"""

from tests.rig.model import together

LAST = "«last»"
PER_STEP = 20


def tool_calls(oc, count):
    return [*_in_steps([oc.shell(f"echo {n}") for n in range(count - 1)]), oc.shell(f"echo {LAST}")]


def subagents(oc, count, calls_each):
    work = [oc.shell(f"echo {n}") for n in range(calls_each)]
    return _in_steps([oc.delegate(f"Task {LAST if n == count - 1 else n}", *work) for n in range(count)])


def slow_subagents(oc, marks):
    """One subagent for each marker, in a command that outlasts the probe."""
    return _in_steps([oc.delegate(f"Task {n}", oc.shell(f"echo {mark}; sleep 60")) for n, mark in enumerate(marks)])


def spaced(oc, program, marks):
    return [oc.shell(f"{program} {mark}") | {"sleep": 0.4} for mark in marks]


def nested_requests(oc, mark, *deeper):
    """A step that asks for one permission, beside a subagent that does the same with the other markers."""
    below = [oc.delegate("Help", nested_requests(oc, *deeper))] if deeper else []
    return together(oc.shell(f"touch {mark}"), *below)


def _in_steps(calls):
    return [together(*calls[n : n + PER_STEP]) for n in range(0, len(calls), PER_STEP)]
