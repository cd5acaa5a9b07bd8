"""Branches and folders, as text. Nothing here looks at a disk, since the paths may be another machine's."""

from inbox.lib.paths import DRIVE

# These stand in for a branch. No real branch can be mistaken for one, since git allows no space in a name.
DETACHED = "detached head"
NO_REPOSITORY = "no repository"

QUOTES = ("''", '""', "``", "‘’", "“”")


def branch_name(branch: str) -> str:
    return "" if branch in (DETACHED, NO_REPOSITORY) else branch


def typed_folder(typed: str) -> str:
    """Drops what comes along when a path is pasted: spaces, a pair of quotes, a trailing slash."""
    path = typed.strip()
    if len(path) > 1 and path[0] + path[-1] in QUOTES:
        path = path[1:-1].strip()
    return path if DRIVE.fullmatch(path) else path.rstrip("/") or path[:1]


def contains(folder: str, path: str) -> bool:
    return path == folder or path.startswith((f"{folder}/", f"{folder}\\"))
