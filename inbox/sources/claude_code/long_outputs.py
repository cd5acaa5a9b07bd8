"""A command's output that was too long for the model. The transcript holds its start, and a file the whole of it."""

from pathlib import Path

from inbox import limits
from inbox.sources.claude_code import tool_calls
from inbox.sources.claude_code.folder import Json, SessionFile

NOTE = "\n\nThis is only the start. Claude Code saved the whole output in "


def start_in(result: Json) -> str:
    """Empty for an output that is not long. The model reads a much shorter start than this."""
    path = tool_calls.text(result, "persistedOutputPath")
    start = tool_calls.text(result, "stdout")
    return f"{start}{NOTE}{path}" if path and start else ""


def completed(text: str, root: SessionFile) -> str:
    """A command could print the note itself, so only the tree's own saved outputs are read."""
    _, note, path = text.rpartition(NOTE)
    if not note:
        return text
    saved = root.path.with_suffix("") / "tool-results" / Path(path).name
    try:
        if saved.is_file() and not saved.is_symlink() and saved.stat().st_size <= limits.EVENT_BYTES:
            return saved.read_bytes().decode(errors="replace")
    except OSError:
        pass
    return text
