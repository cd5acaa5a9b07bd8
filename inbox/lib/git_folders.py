"""Finds a directory's checkout and repository on this machine, by reading git's files. No program is run."""

import os
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    top: str
    # The main worktree, or the folder of a bare repository.
    project: str
    is_repository: bool


def checkout_of(directory: str) -> Checkout:
    for folder in (Path(directory), *Path(directory).parents):
        # Unlike those of `Path`, these checks take a folder that we may not enter as missing.
        if os.path.isfile(folder / ".git" / "HEAD"):
            return Checkout(str(folder), str(folder), True)
        if os.path.isfile(folder / ".git"):
            return Checkout(str(folder), main_worktree(folder), True)
    return Checkout(directory, directory, False)


def main_worktree(top: Path) -> str:
    """A submodule also has a `.git` file, but no `commondir`, and is a project of its own."""
    try:
        git_folder = top / (top / ".git").read_text().removeprefix("gitdir:").strip()
        common = Path(os.path.normpath(git_folder / (git_folder / "commondir").read_text().strip()))
    except (OSError, ValueError):
        return str(top)
    return str(common.parent if common.name == ".git" else common)
