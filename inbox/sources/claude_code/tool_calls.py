"""What Claude Code's tools do, read from their arguments and their results."""

import os
from pathlib import Path
from typing import Any, get_args

from inbox import limits
from inbox.calls import CallDescription, ChecklistItem, Delegation, FileChange, ItemStatus
from inbox.client.files import file_change
from inbox.lib import files, summaries
from inbox.sources.arguments import guess_summary
from inbox.sources.claude_code.folder import Json

SHELLS = ("Bash", "PowerShell", "Monitor")
# Each tool that changes a file, with the argument that names it.
EDITORS = {"Edit": "file_path", "MultiEdit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
# Older versions called it Task.
SUBAGENT_TOOLS = ("Agent", "Task")
QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOL = "ExitPlanMode"
# The argument that sums up a tool, where the usual ones do not.
SUMMARY_ARGUMENTS = {"Read": "file_path", "Skill": "skill", "TaskCreate": "subject"}


def text(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    return value if isinstance(value, str) else ""


def full_path(path: str, shell_directory: str) -> str:
    """A relative path starts from where the last command left the shell."""
    return os.path.join(shell_directory, path) if path and not path.startswith("~") else path


def describe(tool: str, arguments: Json, directory: str, shell_directory: str) -> CallDescription:
    if tool in SHELLS and (command := text(arguments, "command")):
        return CallDescription(command=command)
    if tool in EDITORS:
        path = full_path(text(arguments, EDITORS[tool]), shell_directory)
        return CallDescription(files=[FileChange(path=path)]).with_files([], directory)
    if tool == "TodoWrite" and isinstance(todos := arguments.get("todos"), list):
        return CallDescription(checklist=[checklist_item(todo, "content") for todo in todos if isinstance(todo, dict)])
    if tool in SUBAGENT_TOOLS:
        delegation = Delegation(prompt=text(arguments, "prompt"))
        return CallDescription(summary=summaries.line(text(arguments, "description")), delegation=delegation)
    if tool == PLAN_TOOL and (plan := text(arguments, "plan").strip()):
        first_line = plan.partition("\n")[0]
        return CallDescription(summary=summaries.line(first_line.lstrip("# ")), plan=plan)
    match arguments:
        case {"questions": [dict(first), *_]} if tool == QUESTION_TOOL:
            return CallDescription(summary=guess_summary(first))
    named = text(arguments, SUMMARY_ARGUMENTS.get(tool, "")).removeprefix(f"{directory}/")
    return CallDescription(summary=summaries.line(named) or guess_summary(arguments))


def checklist_item(item: Json, text_field: str) -> ChecklistItem:
    status: ItemStatus = item["status"] if item.get("status") in get_args(ItemStatus) else "pending"
    return ChecklistItem(text=text(item, text_field), status=status)


class TaskList:
    """Newer versions keep a checklist by creating and updating one task at a time."""

    def __init__(self) -> None:
        self.tasks: dict[str, Json] = {}

    def after(self, tool: str, arguments: Json, result: Json) -> CallDescription | None:
        """The whole list, if this completed call has changed it."""
        if tool == "TaskCreate" and isinstance(task := result.get("task"), dict):
            self.tasks[str(task.get("id"))] = task
        elif tool == "TaskUpdate" and (id := str(arguments.get("taskId"))) in self.tasks:
            self.tasks[id] = self.tasks[id] | arguments
        else:
            return None
        kept = [task for task in self.tasks.values() if task.get("status") != "deleted"]
        return CallDescription(checklist=[checklist_item(task, "subject") for task in kept])


def changed_file(tool: str, arguments: Json, result: Json, shell_directory: str) -> FileChange:
    """What a completed call of one of the `EDITORS` did."""
    path = full_path(text(result, "filePath") or text(arguments, EDITORS[tool]), shell_directory)
    if hunks := result.get("structuredPatch"):
        is_new = tool == "Edit" and not arguments.get("old_string") and not result.get("originalFile")
        return FileChange(path=path, change="added" if is_new else "modified", diff="".join(map(hunk_text, hunks)))
    if tool == "Write":
        change: Any = "added" if result.get("type") == "create" else "modified"
        return FileChange(path=path, change=change, content=text(arguments, "content"))
    if tool == "Edit":
        return between(path, text(arguments, "old_string"), text(arguments, "new_string"))
    return FileChange(path=path)


def hunk_text(hunk: Json) -> str:
    heading = "@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk)
    return "".join(f"{line}\n" for line in (heading, *hunk["lines"]))


def between(path: str, before: str | None, after: str) -> FileChange:
    return FileChange(**file_change(path, before, after, None))


def describe_request(tool: str, arguments: Json, directory: str) -> CallDescription:
    """A request brings no diff, so an edit's is made here, from the file as it is now."""
    if tool not in ("Edit", "Write"):
        return describe(tool, arguments, directory, directory)
    path = os.path.join(directory, text(arguments, "file_path"))
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) <= limits.STORED_DIFF
    current = files.text_of(Path(path)) if is_readable else None
    old = text(arguments, "old_string")
    new = text(arguments, "new_string" if tool == "Edit" else "content")
    if not os.path.lexists(path) and not old:
        planned = between(path, None, new)
    elif tool == "Write":
        planned = FileChange(path=path) if current is None else between(path, current, new)
    elif current and old and old in current:
        planned = between(path, current, current.replace(old, new, -1 if arguments.get("replace_all") else 1))
    else:
        # The card then shows the arguments, since a diff of them alone would hide `replace_all`.
        planned = FileChange(path=path)
    return CallDescription(files=[planned])
