import os
from pathlib import Path

from django.conf import settings

from inbox.lib import addresses
from inbox.sources.claude_code import plugin, sample
from inbox.sources.claude_code.folder import Folder
from inbox.sources.claude_code.processes import Registry
from inbox.sources.claude_code.source import ClaudeCode
from inbox.sources.interface import Unreachable
from inbox.sources.kind import Address, Flag, FolderKind, GuardedFiles, StartHint


class ClaudeCodeKind(FolderKind):
    key = "claude-code"
    family = "claude-code"
    label = "Claude Code"
    source_class = ClaudeCode
    flag = Flag("claude")
    start_hint = StartHint(("claude",))
    missing_advice = "No Claude Code is followed; run `claude` once, or name its folder with --claude."
    connector = plugin
    guarded = GuardedFiles(
        folder_settings=frozenset({"CLAUDE_FOLDER"}), worktree_folders=frozenset({".claude/worktrees"})
    )

    def source(self, address: Address) -> ClaudeCode:
        return ClaudeCode(addresses.folder(address.url))

    def usual_folder(self) -> Path:
        return settings.CLAUDE_FOLDER

    def write_sample(self, folder: Path) -> None:
        sample.write(folder)

    def version_in(self, folder: Path) -> str:
        """Only a running process says its version."""
        if not os.path.isdir(folder) or not os.access(folder, os.R_OK | os.X_OK):
            raise Unreachable(f"Claude Code's folder {folder} is missing, or cannot be read.")
        processes = Registry(Folder(folder)).read()
        return max(processes, key=lambda process: process.started_at).version[:40] if processes else ""
