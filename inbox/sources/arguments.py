"""Guesses what a call does from the names of its arguments.

It serves for a pushed call that comes with no description, for a tool that its source does not know, and for the calls
that version 0.1.0 stored, which have no description.
"""

import json
from typing import Any

from inbox.calls import CallDescription, files_in
from inbox.lib import summaries

COMMAND = "command"
# The arguments that say most about a call, best first.
SUMMARY_ARGUMENTS = (
    COMMAND,
    "pattern",
    "filePath",
    "path",
    "url",
    "query",
    "description",
    "question",
    "title",
    "message",
    "answer",
)


def guess_summary(arguments: dict[str, Any]) -> str:
    for name in SUMMARY_ARGUMENTS:
        if isinstance(value := arguments.get(name), str) and value:
            return summaries.line(value)
    return summaries.line(json.dumps(arguments, ensure_ascii=False)) if arguments else ""


def guess_command(arguments: dict[str, Any]) -> str | None:
    command = arguments.get(COMMAND)
    return command if isinstance(command, str) and command else None


def guess_description(arguments: dict[str, Any], diff: str = "") -> CallDescription:
    command = guess_command(arguments)
    description = CallDescription(command=command, summary="" if command else guess_summary(arguments))
    return description.with_files(files_in(diff), "")
