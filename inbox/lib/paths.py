"""Paths on another program's machine, which may run Windows. Nothing here looks at a disk."""

import posixpath
import re

DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or DRIVE.match(path) is not None


def resolve(path: str, directory: str) -> str:
    """The one spelling of a path that is named from this directory."""
    whole = path if is_absolute(path) else posixpath.join(directory, path)
    return posixpath.normpath(whole.replace("\\", "/") if DRIVE.match(whole) else whole)


def within(path: str, folder: str) -> str:
    """A resolved path as the folder would name it. It stays whole if it lies outside."""
    return path.removeprefix(f"{resolve(folder, '')}/")
