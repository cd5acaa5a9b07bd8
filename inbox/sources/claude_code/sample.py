"""Writes the files of one finished tree, for the demo."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from inbox.sources.claude_code.folder import Json

ROOT = "5a1e0c1a-0000-4000-8000-000000000001"
AGENT = "a5a1e0c1a00000001"
DIRECTORY = "/code/billing"
USAGE = {"input_tokens": 900, "output_tokens": 1400, "cache_read_input_tokens": 61_000}
HUNK = {
    "oldStart": 12,
    "oldLines": 2,
    "newStart": 12,
    "newLines": 2,
    "lines": [" def due_date(invoice):", "-    return invoice.sent + MONTH", "+    return add_months(invoice.sent, 1)"],
}


class Writer:
    def __init__(self) -> None:
        self.time = datetime.now(UTC) - timedelta(days=1, hours=2)

    def line(self, kind: str, content: Any, message: Json | None = None, **fields: Any) -> str:
        self.time += timedelta(seconds=20)
        line = {"type": kind, "uuid": str(uuid4()), "timestamp": self.time.isoformat(), "cwd": DIRECTORY}
        return json.dumps(line | fields | {"gitBranch": "due-dates", "message": {"content": content} | (message or {})})

    def reply(self, block: Json, stop_reason: str) -> str:
        message = {"id": f"msg_{uuid4().hex}", "model": "claude-sonnet-4-5", "usage": USAGE, "stop_reason": stop_reason}
        return self.line("assistant", [block], message)

    def answer(self, text: str) -> str:
        return self.reply({"type": "text", "text": text}, "end_turn")

    def call(self, tool: str, **arguments: str) -> str:
        return self.reply({"type": "tool_use", "id": tool, "name": tool, "input": arguments}, "tool_use")

    def result(self, tool: str, text: str, **result: Any) -> str:
        return self.line("user", [{"type": "tool_result", "tool_use_id": tool, "content": text}], toolUseResult=result)


def write(folder: Path) -> None:
    lines = Writer()
    task = "Find where due dates are worked out."
    finding = "`due_date` in `invoices/terms.py` adds 30 days."
    root = [lines.line("user", "Fix the due dates in February"), lines.call("Agent", description="Find the rule")]
    child = [
        lines.line("user", task),
        lines.call("Grep", pattern="due_date"),
        lines.result("Grep", "invoices/terms.py"),
    ]
    child.append(lines.answer(finding))
    root += [
        lines.result("Agent", finding),
        lines.call("Edit", file_path=f"{DIRECTORY}/invoices/terms.py"),
        lines.result("Edit", "The file has been updated.", structuredPatch=[HUNK]),
        lines.answer("An invoice of 31 January is now due on the last day of February."),
    ]
    project = folder / "projects" / DIRECTORY.replace("/", "-")
    subagents = project / ROOT / "subagents"
    subagents.mkdir(parents=True)
    meta = {"description": "Find the rule", "agentType": "Explore", "toolUseId": "Agent"}
    (subagents / f"agent-{AGENT}.meta.json").write_text(json.dumps(meta))
    (subagents / f"agent-{AGENT}.jsonl").write_text("\n".join([*child, ""]))
    (project / f"{ROOT}.jsonl").write_text("\n".join([*root, ""]))
