"""Small files that another process writes, reads or removes at any moment."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def modified_at(path: Path) -> int:
    """In milliseconds, or 0 if there is no such file."""
    try:
        return path.stat().st_mtime_ns // 1_000_000
    except OSError:
        return 0


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def publish(path: Path, value: Any, scratch: Path) -> None:
    """Writes JSON so that no reader can see half of it."""
    scratch.write_text(json.dumps(value), encoding="utf-8")
    scratch.replace(path)


def withdraw(path: Path) -> bool:
    """Removes the file. Returns False if another process has moved it first."""
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    return True


def wait_for(find: Callable[[], T], seconds: float) -> T:
    """The first true result, or the last one when the time is up."""
    deadline = time.monotonic() + seconds
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return found
