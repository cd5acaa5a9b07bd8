"""What a tool call does, in our own terms. Its source says so, and the rest of Sessionsite reads only this."""

import posixpath
from collections import defaultdict
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inbox.lib import summaries, unified_diffs

Change = Literal["added", "modified", "moved", "deleted"]
ItemStatus = Literal["pending", "in_progress", "completed", "cancelled"]


class FileChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: str = Field(description="For a move, where the file goes.")
    change: Change = "modified"
    moved_from: str | None = None
    diff: str = Field(default="", description="A unified diff of this one file.")
    content: str | None = Field(default=None, description="The whole text that was written, if there is no diff.")

    @property
    def summary(self) -> str:
        if self.change == "moved":
            return f"{self.moved_from} → {self.path}"
        return self.path if self.change == "modified" else f"{self.path} ({self.change})"

    @cached_property
    def line_counts(self) -> tuple[int, int]:
        """How many lines it adds, and how many it removes."""
        signs = [line.sign for part in unified_diffs.parse(self.diff) for line in part.lines]
        return signs.count("+"), signs.count("-")


class Delegation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: str = ""
    continues: str | None = Field(default=None, description="The session id that it passed, to continue a child.")


class ChecklistItem(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    status: ItemStatus = "pending"


class CallDescription(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: str = Field(default="", description="A few words, for a call that has no command and changes no file.")
    command: str | None = Field(default=None, description="The whole shell command that it runs.")
    files: list[FileChange] = Field(default=[], description="Each file that it changes.")
    delegation: Delegation | None = Field(default=None, description="Set if it hands work to a subagent.")
    plan: str = Field(default="", description="The plan that it puts up for approval, in Markdown.")
    checklist: list[ChecklistItem] | None = Field(
        default=None, description="The session's whole checklist, if the call sets it. An empty list clears it."
    )

    @property
    def line(self) -> str:
        return summaries.line(self.command or self.files_summary or self.summary or self.checklist_summary)

    @property
    def progress(self) -> tuple[int, int]:
        """How many items of its checklist are done, and how many there are. A cancelled item counts for neither."""
        statuses = [item.status for item in self.checklist or ()]
        return statuses.count("completed"), len(statuses) - statuses.count("cancelled")

    @property
    def checklist_summary(self) -> str:
        if not self.checklist:
            return ""
        done, total = self.progress
        current = next((f": {item.text}" for item in self.checklist if item.status == "in_progress"), "")
        return f"{done}/{total} done{current}"

    @property
    def files_summary(self) -> str:
        return ", ".join(file.summary for file in self.files if file.path)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def with_files(self, reported: list[FileChange], directory: str) -> "CallDescription":
        """Adds what the source found out once it had read the files. No file of either list is left out."""
        # One patch may change a path more than once, so each path has a queue.
        expected: defaultdict[str, list[FileChange]] = defaultdict(list)
        for file in self.files:
            expected[absolute(file.path, directory)].append(file)
        files = []
        for file in reported:
            candidates = expected[absolute(file.path, directory)]
            planned = candidates.pop(0) if candidates else None
            # A source may report a move as a plain change to the new path.
            files.append(planned.model_copy(update={"diff": file.diff}) if planned and planned.moved_from else file)
        files += [file for unreported in expected.values() for file in unreported]
        return self.model_copy(update={"files": [relative_file(file, directory) for file in files]}) if files else self


def absolute(path: str, directory: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))


def relative(path: str, directory: str) -> str:
    """Any `..` stays in the path, since a link may lie before it."""
    return path.removeprefix(f"{directory.rstrip('/')}/") if directory.strip("/") else path


def relative_file(file: FileChange, directory: str) -> FileChange:
    moved_from = file.moved_from and relative(file.moved_from, directory)
    return file.model_copy(update={"path": relative(file.path, directory), "moved_from": moved_from})


def files_in(diff: str) -> list[FileChange]:
    return [file_change(part) for part in unified_diffs.parse(diff)]


def file_change(part: unified_diffs.FileDiff) -> FileChange:
    if part.old_path and not part.new_path:
        return FileChange(path=part.old_path, change="deleted", diff=part.text)
    if part.old_path and part.old_path != part.new_path:
        return FileChange(path=part.new_path, change="moved", moved_from=part.old_path, diff=part.text)
    is_new = part.new_path and (not part.old_path or part.was_empty)
    return FileChange(path=part.new_path, change="added" if is_new else "modified", diff=part.text)
