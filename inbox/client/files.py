"""A change to a file, as the site's events describe it."""

import difflib
import io
from typing import Any


def file_change(path: str, before: str | None, after: str | None, moved_from: str | None) -> dict[str, Any]:
    if before is None and after is None:
        raise ValueError(f"Give the text of {path} before the change, after it, or both.")
    if before is None:
        change = "added"
    elif after is None:
        change = "deleted"
    else:
        change = "moved" if moved_from else "modified"
    heading = f"--- {moved_from or path}\n+++ {path}\n"
    # The first two lines are difflib's own heading, which it leaves out if nothing differs.
    lines = list(difflib.unified_diff(lines_of(before), lines_of(after)))[2:]
    diff = heading + "".join(line.removesuffix("\n") + "\n" for line in lines)
    return {"path": path, "change": change, "moved_from": moved_from, "diff": diff}


def lines_of(text: str | None) -> list[str]:
    """Splits as git does. `splitlines` would also split at a form feed, or at a carriage return alone."""
    return io.StringIO(text or "", newline="\n").readlines()
