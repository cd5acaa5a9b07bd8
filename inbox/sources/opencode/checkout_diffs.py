"""The uncommitted changes of a checkout, which both versions of OpenCode list in the same form."""

from typing import Any

from inbox.calls import FileChange
from inbox.sources.opencode.base import each
from inbox.sources.opencode.client import expect
from inbox.sources.opencode.tool_calls import reported_file

# Unless it is given a number, OpenCode sends the whole of each file.
CONTEXT_LINES = 3


def files_in(answer: Any) -> list[FileChange]:
    return each(lambda file: [reported_file(file)], expect(list, answer))
