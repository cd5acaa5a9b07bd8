"""Whether an edit stays inside a directory. In any doubt the answer is no, so a person is asked."""

import os
import re
from pathlib import Path

from django.conf import settings

from inbox import sources
from inbox.items import Permission

# Agents, editors, shells and git take commands from their settings, and nearly all of those are hidden files. So
# within the directory a grant covers no hidden name, except these.
HARMLESS_HIDDEN = {".", ".gitignore", ".gitkeep", ".dockerignore"}
# Settings files that are not hidden. A file called HEAD makes git take its folder for a repository.
GUARDED_NAME = re.compile(r"(lefthook|mise)\b.*\.(ya?ml|toml|json)|git-?hooks|head|.*\.code-workspace")
# The directory itself may lie in a hidden folder, but not in one of these.
SETTINGS_FOLDERS = {".git", ".claude", ".codex", ".config", ".local", ".ssh", ".vscode", ".idea", ".husky"}
# Exceptions to SETTINGS_FOLDERS: agents keep ordinary git checkouts here.
WORKTREE_FOLDERS = {".claude/worktrees", ".codex/worktrees"}

# Each kind of source adds its own files and folders to the sets above.
GUARDED = [kind.guarded for kind in sources.KINDS]
AGENT_FILE_NAMES = {name for guarded in GUARDED for name in guarded.file_names}
SETTINGS_FOLDERS |= {name for guarded in GUARDED for name in guarded.folder_names}
WORKTREE_FOLDERS |= {folder for guarded in GUARDED for folder in guarded.worktree_folders}
# The names of our Django settings that point to a guarded folder, since such a folder may have any name.
FOLDER_SETTINGS = {"DATA"} | {name for guarded in GUARDED for name in guarded.folder_settings}
WORKTREES = re.compile(f".*/({'|'.join(map(re.escape, sorted(WORKTREE_FOLDERS)))})/")


def stay_inside(permission: Permission, directory: str) -> bool:
    files = permission.description.files
    if not permission.is_edit or permission.description.command:
        return False
    paths = [file.path for file in files] + [file.moved_from for file in files if file.moved_from is not None]
    # A source may give its resources relative to the top of the checkout, rather than to the directory.
    resources_inside = all(
        is_inside(name, directory) if os.path.isabs(name) else has_only_ordinary_names(name)
        for name in permission.resources
    )
    return resources_inside and all(is_inside(path, directory) for path in paths)


def names_in(path: str) -> set[str]:
    """As a file system that ignores case, and trailing dots and spaces, would read them."""
    return {name.casefold().rstrip(". ") or name for name in re.split(r"[/\\]", path)}


def has_only_ordinary_names(relative_path: str) -> bool:
    names = names_in(relative_path) - HARMLESS_HIDDEN
    guarded = any(name.startswith(".") or name in AGENT_FILE_NAMES or GUARDED_NAME.fullmatch(name) for name in names)
    return not guarded and not relative_path.startswith("~")


def lies_in_settings(folder: Path) -> bool:
    return bool(names_in(WORKTREES.sub("", f"{folder}/")) & SETTINGS_FOLDERS)


def is_inside(path: str, directory: str) -> bool:
    # A source may trim a path, or expand it, and so reach another file than the one that we check.
    if not (path and path.isprintable() and path == path.strip() and "://" not in path and os.path.isabs(directory)):
        return False
    try:
        top = Path(directory).resolve(strict=True)
        target = Path(directory, path).resolve()
        # A hard link is another name for a file that may lie anywhere.
        linked = target.exists() and target.stat().st_nlink > 1
        as_written = path.removeprefix(f"{directory.rstrip('/')}/")
        ordinary = has_only_ordinary_names(as_written) and has_only_ordinary_names(str(target.relative_to(top)))
        among_settings = lies_in_settings(Path(directory)) or lies_in_settings(top)
        in_data_folder = any(target.is_relative_to(getattr(settings, name).resolve()) for name in FOLDER_SETTINGS)
        return ordinary and not (linked or among_settings or in_data_folder)
    except (OSError, ValueError, RuntimeError):
        return False
