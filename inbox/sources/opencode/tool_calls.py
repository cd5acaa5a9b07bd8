"""What the tools of both versions of OpenCode do, read from their arguments and from their metadata."""

import re
from typing import Any, get_args

from inbox import calls
from inbox.calls import CallDescription, Change, ChecklistItem, Delegation, FileChange, ItemStatus
from inbox.lib import summaries
from inbox.sources.arguments import guess_summary

SHELLS = ("bash", "shell")
FILE_EDITORS = ("edit", "write")
PATCHERS = ("apply_patch", "patch")
# Only OpenCode 1 has this tool.
CHECKLIST_TOOL = "todowrite"
# Each tool that starts a subagent, with its argument that continues one.
CONTINUE_ARGUMENTS = {"task": "task_id", "subagent": "sessionID"}
# The argument that sums up a tool, where the usual ones do not.
SUMMARY_ARGUMENTS = {"execute": "code", "task": "description", "subagent": "description"}

PATCH_HEADING = re.compile(r"\*\*\*([^:\n]*):(.*)")
PATCH_CHANGES: dict[str, Change] = {"Add File": "added", "Delete File": "deleted"}
REPORTED_CHANGES: dict[str, Change] = {"add": "added", "added": "added", "delete": "deleted", "deleted": "deleted"}
# The keys of a request's metadata that `reported_files` reads.
FILE_METADATA = ("files", "diff", "filepath")
# How OpenCode 2's result of a `write` begins, and whether that means that the file existed.
WRITE_RESULTS = {"Created file successfully": False, "Wrote file successfully": True}


def describe(tool: str, arguments: dict[str, Any], metadata: dict[str, Any]) -> CallDescription:
    """`metadata` is that of the call's result, which has the diffs."""
    if tool in SHELLS and (command := text(arguments, "command")):
        return CallDescription(command=command)
    if tool in FILE_EDITORS:
        paths = [text(arguments, name) for name in ("path", "filePath") if name in arguments]
        planned = [named_file(path, arguments, metadata) for path in paths]
        return CallDescription(files=reported_files(metadata) or planned)
    if tool in PATCHERS:
        return CallDescription(files=with_moves(reported_files(metadata), patched_files(text(arguments, "patchText"))))
    if tool == CHECKLIST_TOOL and isinstance(todos := arguments.get("todos"), list):
        return CallDescription(checklist=[checklist_item(todo) for todo in todos if isinstance(todo, dict)])
    return CallDescription(summary=summary(tool, arguments), delegation=delegation(tool, arguments))


def text(arguments: dict[str, Any], name: str) -> str:
    value = arguments.get(name)
    return value if isinstance(value, str) else ""


def named_file(path: str, arguments: dict[str, Any], metadata: dict[str, Any]) -> FileChange:
    """The result of a `write` has no diff. It only says whether the file existed."""
    if "exists" not in metadata or "content" not in arguments:
        return FileChange(path=path)
    return FileChange(
        path=path, change="modified" if metadata["exists"] else "added", content=text(arguments, "content")
    )


def write_metadata(output: str) -> dict[str, bool]:
    """What OpenCode 1 puts in the metadata of a `write`, from the words in which OpenCode 2 says it."""
    existed = WRITE_RESULTS.get(output.partition(":")[0])
    return {} if existed is None else {"exists": existed}


def stored_files(tool: str, arguments: dict[str, Any], files: list[FileChange], output: str) -> list[FileChange]:
    """`files` are those of the call's diff, which shows neither a move nor a deletion."""
    if tool not in (*FILE_EDITORS, *PATCHERS):
        return files
    named = describe(tool, arguments, write_metadata(output)).files
    if tool in PATCHERS and len(named) == len(files):
        return [own.model_copy(update={"diff": file.diff}) for own, file in zip(named, files, strict=True)]
    return files if any(file.diff or file.content is not None for file in files) else named


def summary(tool: str, arguments: dict[str, Any]) -> str:
    match arguments:
        case {"questions": [dict(first), *_]} if tool == "question":
            return guess_summary(first)
    return summaries.line(text(arguments, SUMMARY_ARGUMENTS.get(tool, ""))) or guess_summary(arguments)


def delegation(tool: str, arguments: dict[str, Any]) -> Delegation | None:
    if tool not in CONTINUE_ARGUMENTS:
        return None
    continues = arguments.get(CONTINUE_ARGUMENTS[tool])
    return Delegation(prompt=text(arguments, "prompt"), continues=None if continues is None else str(continues))


def checklist_item(todo: dict[str, Any]) -> ChecklistItem:
    """OpenCode suggests the same four statuses as ours, but takes any string."""
    status: ItemStatus = todo["status"] if todo.get("status") in get_args(ItemStatus) else "pending"
    return ChecklistItem(text=text(todo, "content"), status=status)


def patched_files(patch: str) -> list[FileChange]:
    """Any heading counts as naming a file, since OpenCode may know more of them than we do."""
    files: list[FileChange] = []
    for line in patch.split("\n"):
        if heading := PATCH_HEADING.match(line.strip()):
            verb = heading[1].strip()
            path = heading[2].strip()
            if verb == "Move to" and files:
                files[-1] = FileChange(path=path, change="moved", moved_from=files[-1].moved_from or files[-1].path)
            else:
                files.append(FileChange(path=path, change=PATCH_CHANGES.get(verb, "modified")))
    return files


def with_moves(reported: list[FileChange], patched: list[FileChange]) -> list[FileChange]:
    """OpenCode reports a patch's files in the patch's order. Version 2 leaves out where a moved one came from."""
    if len(reported) != len(patched):
        return reported or patched
    pairs = zip(reported, patched, strict=True)
    return [own.model_copy(update={"diff": file.diff}) if own.moved_from else file for file, own in pairs]


def reported_files(metadata: dict[str, Any]) -> list[FileChange]:
    """The files of an edit's request or result, each with its diff."""
    listed = metadata.get("files")
    if isinstance(listed, list) and listed and all(isinstance(file, dict) for file in listed):
        return [reported_file(file) for file in listed]
    return calls.files_in(text(metadata, "diff"))


def reported_file(file: dict[str, Any]) -> FileChange:
    path = text(file, "filePath") or text(file, "file")
    diff = text(file, "patch")
    if destination := text(file, "movePath"):
        return FileChange(path=destination, change="moved", moved_from=path, diff=diff)
    change = REPORTED_CHANGES.get(text(file, "status") or text(file, "type"), "modified")
    return FileChange(path=path, change=change, diff=diff)


def result_description(tool_metadata: dict[str, Any]) -> CallDescription | None:
    files = reported_files(tool_metadata)
    return CallDescription(files=files) if files else None


def permission_fields(action: str, metadata: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `RequestSeen` that come from a permission's metadata. No key of it is dropped."""
    # A plugin may put a diff on a request for anything, and a grant for edits must not pass that.
    if action == "edit" and (files := reported_files(metadata)):
        rest = {name: value for name, value in metadata.items() if name not in FILE_METADATA}
        return {"input": rest, "description": CallDescription(files=files)}
    # OpenCode 2 puts an MCP tool's arguments here. For a call inside a script, they are nowhere else.
    if metadata.keys() == {"input"} and isinstance(arguments := metadata["input"], dict):
        return {"input": arguments, "description": CallDescription(summary=guess_summary(arguments))}
    return {"input": metadata, "description": CallDescription()}


def unread(body: dict[str, Any], known: set[str]) -> dict[str, Any]:
    """The fields that we do not know, which a card shows as they are."""
    return {name: value for name, value in body.items() if name not in known}
