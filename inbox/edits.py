"""Whether an edit stays inside a directory. Whatever we are not sure of does not."""

import os
import re
from pathlib import Path
from typing import Any

from django.conf import settings

# Editing these would let an agent run commands, or change what it may do.
GUARDED = {".git", ".opencode", "opencode.json", "opencode.jsonc"}
OWN_FOLDERS = {"opencode", "sessionsite"}
# OpenCode keeps its checkouts among its own data.
WORKTREES = re.compile(r".*/\.local/share/opencode/worktree/")
PATCH_PATH = re.compile(r"\*\*\*[^:\n]*:(.*)")


def paths(detail: dict[str, Any]) -> list[Any]:
    input = detail["input"]
    if detail["action"] != "edit":
        return []
    if detail["tool"] in ("edit", "write"):
        return [input[name] for name in ("path", "filePath") if name in input]
    if detail["tool"] in ("patch", "apply_patch"):
        return [path.strip() for path in PATCH_PATH.findall(str(input.get("patchText", "")))]
    return []


def stay_inside(detail: dict[str, Any], directory: str) -> bool:
    found = paths(detail)
    named = all(is_inside(name, directory) if os.path.isabs(name) else is_plain(name) for name in detail["resources"])
    return bool(found) and named and all(isinstance(path, str) and is_inside(path, directory) for path in found)


def is_plain(path: str) -> bool:
    parts = {part.casefold().rstrip(". ") or part for part in re.split(r"[/\\]", path)}
    in_own_folder = parts & OWN_FOLDERS and parts & {".config", ".local"}
    return not (path.startswith("~") or ".." in parts or parts & GUARDED or in_own_folder)


def is_inside(path: str, directory: str) -> bool:
    # OpenCode may trim a path, or expand it, and so reach another file than the one that we check.
    if not (path and path.isprintable() and path == path.strip() and "://" not in path and os.path.isabs(directory)):
        return False
    try:
        top, written = Path(directory).resolve(strict=True), Path(directory, path)
        target = written.resolve()
        # A hard link is another name for a file that may lie anywhere.
        linked = target.exists() and target.stat().st_nlink > 1
        # The whole path counts, since the directory may itself be, or lie in, a guarded one.
        ways = (path, written, target)
        plain = all(is_plain(WORKTREES.sub("", str(way))) for way in ways)
        # These two may have been moved to where no name gives them away.
        own = any(target.is_relative_to(folder.resolve()) for folder in (settings.DATA, settings.OPENCODE_FOLDER))
        return plain and not linked and not own and target.is_relative_to(top)
    except (OSError, ValueError, RuntimeError):
        return False
