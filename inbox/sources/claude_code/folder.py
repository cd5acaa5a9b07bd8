"""Where things are in Claude Code's own folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from inbox import events
from inbox.lib import files

Json = dict[str, Any]

NAME = "[A-Za-z0-9][A-Za-z0-9_-]{0,58}"
SESSION_ID = re.compile(f"{NAME}(:{NAME})?")
# Paths from a project's folder. Old versions kept subagents' files beside the roots', with nothing to bind them.
ROOT_FILE = re.compile(rf"(?!agent-)({NAME})\.jsonl")
SUBAGENT_FILE = re.compile(rf"({NAME})/subagents/(?:[^/]+/)*agent-({NAME})\.(?:jsonl|meta\.json)")


def read_object(path: Path) -> Json:
    """Empty if the file is missing, half written, or holds something else."""
    with suppress(ValueError):
        if isinstance(value := events.loads(files.text_of(path)), dict):
            return value
    return {}


def session_id(root_id: str, agent_id: object) -> str:
    return f"{root_id}:{agent_id}" if agent_id else root_id


def root_of(id: str) -> str:
    return id.partition(":")[0]


def agent_of(id: str) -> str:
    """Empty for a root."""
    return id.partition(":")[2]


class SessionFile(NamedTuple):
    id: str
    path: Path

    @property
    def meta_path(self) -> Path:
        """A subagent's second file, which names its parent and the call that started it."""
        return self.path.with_suffix(".meta.json")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.projects = path / "projects"
        # One file for each running process.
        self.registry = path / "sessions"
        self.plugin = path / "skills" / "sessionsite"
        # The files through which the plugin and we talk. Claude Code would reload a plugin whose own folder changes.
        self.exchange = path / "sessionsite"
        self.requests = self.exchange / "requests"
        self.terminals = self.exchange / "terminals"
        self.sites = self.exchange / "sites"

    def session_at(self, path: Path) -> SessionFile | None:
        """The session whose transcript or meta file this is."""
        if not path.is_relative_to(self.projects):
            return None
        name = "/".join(path.relative_to(self.projects).parts[1:])
        if root := ROOT_FILE.fullmatch(name):
            return SessionFile(root[1], path)
        if child := SUBAGENT_FILE.fullmatch(name):
            return SessionFile(session_id(*child.groups()), path.with_name(f"agent-{child[2]}.jsonl"))
        return None

    def sessions_under(self, top: Path) -> Iterator[SessionFile]:
        for parent, _, names in os.walk(top):
            yield from dict.fromkeys(filter(None, (self.session_at(Path(parent, name)) for name in names)))

    def all_sessions(self) -> Iterator[SessionFile]:
        """A project's folder may be a symbolic link, which a walk from above would not enter."""
        for project in files.names_in(self.projects):
            yield from self.sessions_under(self.projects / project)

    def root_file(self, id: str) -> SessionFile | None:
        """A session that has moved to another directory may have left a file behind. The latest counts."""
        name = f"{root_of(id)}.jsonl"
        candidates = (f"{self.projects}/{project}/{name}" for project in files.names_in(self.projects))
        paths = [Path(path) for path in candidates if os.path.isfile(path)]
        return SessionFile(root_of(id), max(paths, key=files.modified_at)) if paths else None

    def subagent_files(self, root: SessionFile) -> list[SessionFile]:
        return list(self.sessions_under(root.path.with_suffix("") / "subagents"))

    def file_of(self, id: str) -> SessionFile | None:
        root = self.root_file(id)
        if root is None or root.id == id:
            return root
        usual = root.path.with_suffix("") / "subagents" / f"agent-{agent_of(id)}.jsonl"
        if usual.exists():
            return SessionFile(id, usual)
        return next((file for file in self.subagent_files(root) if file.id == id), None)
