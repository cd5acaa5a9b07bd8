"""Paths on another program's machine, which may run Windows. Nothing here looks at a disk."""

import posixpath
import re

DRIVE = re.compile(r"[A-Za-z]:[\\/]")
QUOTES = ("''", '""', "``", "‘’", "“”")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or DRIVE.match(path) is not None


def resolve(path: str, directory: str) -> str:
    """The one spelling of a path that is named from this directory."""
    whole = path if is_absolute(path) else posixpath.join(directory, path)
    return posixpath.normpath(whole.replace("\\", "/") if DRIVE.match(whole) else whole)


def within(path: str, folder: str) -> str:
    """A resolved path as the folder would name it. It stays whole if it lies outside."""
    return path.removeprefix(f"{resolve(folder, '')}/")


def typed_folder(typed: str) -> str:
    """Drops what comes along when a path is pasted: spaces, a pair of quotes, a trailing slash."""
    path = typed.strip()
    if len(path) > 1 and path[0] + path[-1] in QUOTES:
        path = path[1:-1].strip()
    return path if DRIVE.fullmatch(path) else path.rstrip("/") or path[:1]


def contains(folder: str, path: str) -> bool:
    return path == folder or path.startswith((f"{folder}/", f"{folder}\\"))
